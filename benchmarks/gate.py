"""How often `--fail-over 5` fails a build against itself, and how often it catches one 10% slower.

    python benchmarks/gate.py [--trials 20] [--way one|two] [--keep DIR] [-- BENCH_OPTIONS]

One run is `--baseline --fail-over 5 --quick`, which takes more workers while it cannot tell. Two runs are at
the default effort, and each plain run is the head of one trial and the base of the next. Runs that are
already in DIR are not taken again, so a trial can be taken in pieces.
"""

import argparse
import contextlib
import io
import math
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from pretok_bench import results
from pretok_bench.cli import commands
from pretok_bench.compare.comparison import Comparison, against_baseline, between_runs
from pretok_bench.compare.gate import judge
from pretok_bench.report import markup, tables
from pretok_bench.report.figures import percent
from pretok_bench.report.notices import environment
from pretok_bench.results import Run

HERE = Path(__file__).resolve().parent
THRESHOLD_PERCENT = 5
SLOWDOWN_PERCENT = 10


def build(library: Path, extra_percent: int) -> str:
    flags = ["-O2", "-shared", "-fPIC", f"-DEXTRA_PERCENT={extra_percent}"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, HERE / "slowed_words.c", "-o", library], check=True)
    return f"lib:{library}"


def bench(path: Path, engines: list[str], options: list[str]) -> Run:
    args = ["bench", "--model", str(HERE.parent / "examples/words.toml"), "--json", str(path), *options]
    if not (path.exists() and results.load(path).complete):
        # A failed gate exits with 1.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
            commands.main([*args, *(f"--engine={engine}" for engine in engines)], standalone_mode=False)
    return results.load(path)


def tally(way: str, slowdown_percent: int, comparisons: list[Comparison]) -> list[str]:
    changes = [each.under_test()[0].change for each in comparisons]
    values = [change.value for change in changes]
    gates = [judge(each, THRESHOLD_PERCENT).gate for each in comparisons]
    truth = math.log1p(slowdown_percent / 100)
    return [
        way,
        f"{slowdown_percent}% slower" if slowdown_percent else "the same",
        *(str(gates.count(gate)) for gate in ("passes", "cannot tell", "fails")),
        str(sum(not change.low <= truth <= change.high for change in changes)),
        markup.Markdown(f"{percent(min(values))} to {percent(max(values))}"),
        f"±{math.expm1(median(change.margin for change in changes)):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--way", choices=["one", "two"], help="only that way of comparing")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs in this folder")
    parser.add_argument("options", nargs="*", help="more options for `pretok-bench bench`")
    args = parser.parse_args()
    trials, rows = range(args.trials), []

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        old, copy, slow = (
            build(folder / f"{name}.so", extra)
            for name, extra in (("old", 0), ("copy", 0), ("slow", SLOWDOWN_PERCENT))
        )

        def together(name: str, library: str) -> Comparison:
            options = [*args.options, "--baseline=base", f"--fail-over={THRESHOLD_PERCENT}", "--quick"]
            return against_baseline(
                bench(folder / f"{name}.json", [f"base={old}", f"head={library}"], options)
            )

        def separate(name: str, library: str) -> Run:
            return bench(folder / f"{name}.json", [f"mine={library}", "pcre2", "onig"], args.options)

        if args.way != "two":
            pairs = [(together(f"same-{n}", copy), together(f"slower-{n}", slow)) for n in trials]
            rows.append(tally("one run", 0, [same for same, _ in pairs]))
            rows.append(tally("one run", SLOWDOWN_PERCENT, [slower for _, slower in pairs]))
            last = pairs[-1][0].head
        if args.way != "one":
            plain, slowed = [separate("plain-0", old)], []
            for n in trials:
                slowed.append(separate(f"slow-{n}", slow))
                plain.append(last := separate(f"plain-{n + 1}", old))
            rows.append(tally("two runs", 0, [*map(between_runs, plain, plain[1:])]))
            rows.append(tally("two runs", SLOWDOWN_PERCENT, [*map(between_runs, plain, slowed)]))

    header = ["way", "head", "passes", "cannot tell", "fails", "interval missed", "Δ base", "median margin"]
    print(f"{environment(last)}\n\n{tables.from_rows(header, rows, 'llrrrrrr')}")


if __name__ == "__main__":
    main()
