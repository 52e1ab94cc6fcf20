"""Results for other programs: CSV, JSON, and the formats of two benchmark tools."""

import csv
import io
import json
import statistics
from collections.abc import Iterator
from typing import Any

from pretok_bench.compare.gate import GateDecision
from pretok_bench.compare.noise import TimeChange
from pretok_bench.report.figures import figure, fraction_of
from pretok_bench.report.markup import csv_field, printable
from pretok_bench.results import Result, Run, Saved
from pretok_bench.results.matrix import Setting
from pretok_bench.results.rows import flatten


def as_csv(saved: Saved) -> str:
    columns, rows = flatten(saved)
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(csv_field(value) if isinstance(value, str) else value for value in row)
    return output.getvalue().removesuffix("\n")


def comparison_as_json(decision: GateDecision) -> str:
    """Changes are fractions of the base's time: 0.05 is 5% slower."""

    def fractions(change: TimeChange) -> dict[str, float]:
        logarithms = {"change": change.value, "low": change.low, "high": change.high}
        return {key: fraction_of(value) for key, value in logarithms.items()}

    comparison = decision.comparison
    document = {
        "format": 1,
        "verdict": decision.fault or decision.speed,
        "gate": decision.gate,
        "fail_over": decision.percent,
        "splits_match": not comparison.mismatches(),
        "interval": "allowance" if comparison.baseline is None else "confidence",
        "rows": [
            {
                **row.setting._asdict(),
                "engine": row.engine,
                **fractions(row.change),
                "yardstick": row.is_control,
                "fixtures": [
                    {"fixture": each.head.fixture, **fractions(each.change)} for each in row.fixtures
                ],
            }
            for row in comparison.rows
        ],
    }
    return json.dumps(document, indent=2)


def _timed(run: Run) -> Iterator[tuple[str, Result, float]]:
    """Each ranked result with its ns/byte and a name. Histories are matched by name, so it has no version."""
    for result in run.results:
        if result.ns_per_byte is not None and run.engine(result.engine).ranked:
            parts = [result.model, result.fixture, result.engine, *Setting.of(result).variations()]
            yield "/".join(map(printable, parts)), result, result.ns_per_byte


def as_github_action_benchmark(run: Run) -> str:
    """For `tool: customSmallerIsBetter`, which would read a failed case as 0, so those are left out."""
    entries = []
    for name, result, ns_per_byte in _timed(run):
        entry: dict[str, str | float] = {"name": name, "unit": "ns/byte", "value": ns_per_byte}
        if result.spread is not None:
            entry["range"] = f"± {figure(result.spread * ns_per_byte)}"
        engine = f"{result.engine} {run.engine(result.engine).version}".strip()
        entry["extra"] = printable(f"{engine}, {run.machine.cpu}, {run.machine.isa}")
        entries.append(entry)
    return json.dumps(entries, indent=2)


def as_pytest_benchmark(run: Run) -> str:
    machine = run.machine
    document = {
        "machine_info": {
            "processor": machine.cpu,
            "system": machine.system,
            "python_version": machine.python,
            "cpu": {"brand_raw": machine.cpu, "count": machine.cores, "isa": machine.isa},
        },
        "commit_info": {"id": run.commit or "unversioned", "branch": run.branch, "dirty": run.dirty},
        "benchmarks": [
            {
                "group": printable(f"{Setting.of(result).label()} {result.fixture}"),
                "name": name,
                "fullname": f"pretok-bench::{name}",
                "params": result.key._asdict(),
                "param": name,
                "extra_info": {
                    "ns_per_byte": ns_per_byte,
                    "bytes": result.bytes,
                    "pieces": result.pieces,
                    "engine_version": run.engine(result.engine).version,
                    "engine_settings": run.engine(result.engine).settings,
                },
                "options": {},
                "stats": _statistics([ns / 1e9 for ns in result.samples_ns or [ns_per_byte * result.bytes]]),
            }
            for name, result, ns_per_byte in _timed(run)
            if result.bytes
        ],
        "datetime": run.date,
        "version": f"pretok-bench {run.tool_version}".strip(),
    }
    return json.dumps(document, indent=2)


def _statistics(seconds: list[float]) -> dict[str, Any]:
    mean = statistics.fmean(seconds)
    stddev = statistics.stdev(seconds) if len(seconds) > 1 else 0.0
    q1, median, q3 = statistics.quantiles(seconds, method="inclusive") if len(seconds) > 1 else seconds * 3
    iqr = q3 - q1
    inside = [value for value in seconds if q1 - 1.5 * iqr <= value <= q3 + 1.5 * iqr] or seconds
    stddev_outliers = sum(abs(value - mean) > stddev for value in seconds)
    iqr_outliers = len(seconds) - len(inside)
    return {
        "min": min(seconds),
        "max": max(seconds),
        "mean": mean,
        "stddev": stddev,
        "rounds": len(seconds),
        "median": median,
        "iqr": iqr,
        "q1": q1,
        "q3": q3,
        "iqr_outliers": iqr_outliers,
        "stddev_outliers": stddev_outliers,
        "outliers": f"{stddev_outliers};{iqr_outliers}",
        "ld15iqr": min(inside),
        "hd15iqr": max(inside),
        "ops": 1 / mean,
        "total": sum(seconds),
        "data": seconds,
        "iterations": 1,
    }
