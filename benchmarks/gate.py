"""How often `--fail-over 5` fails a build against itself, and how often it catches one 15% slower.

    python benchmarks/gate.py [--trials 20] [--keep DIR] [-- BENCH_OPTIONS]

Both ways of comparing are tried: separate runs at the default effort, and --baseline with --quick. To save
time, each plain run is the head of one trial and the base of the next, and one run with --baseline holds
both the copy and the slower build, each judged as if the other were absent.
"""

import argparse
import contextlib
import io
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from pretok_bench import results
from pretok_bench.cli import commands
from pretok_bench.compare.comparison import Comparison, against_baseline, between_runs
from pretok_bench.report import markup
from pretok_bench.report.figures import percent
from pretok_bench.report.notices import environment
from pretok_bench.results import Run

HERE = Path(__file__).resolve().parent
THRESHOLD_PERCENT = 5
SLOWDOWN_PERCENT = 15


def build(library: Path, extra_percent: int) -> str:
    flags = ["-O2", "-shared", "-fPIC", f"-DEXTRA_PERCENT={extra_percent}"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, HERE / "slowed_words.c", "-o", library], check=True)
    return f"lib:{library}"


def bench(path: Path, engines: list[str], options: list[str]) -> Run:
    args = ["bench", "--model", str(HERE.parent / "examples/words.toml"), "--json", str(path), *options]
    with contextlib.redirect_stdout(io.StringIO()):
        commands.main([*args, *(f"--engine={engine}" for engine in engines)], standalone_mode=False)
    return results.load(path)


def without(run: Run, engine: str) -> Run:
    return run.model_copy(update={"results": [result for result in run.results if result.engine != engine]})


def tally(way: str, head: str, comparisons: list[Comparison]) -> list[str]:
    changes = [row.change for each in comparisons for row in each.rows if not row.yardstick]
    values = [change.value for change in changes]
    return [
        way,
        head,
        f"{sum(each.fails(THRESHOLD_PERCENT) for each in comparisons)} of {len(comparisons)}",
        markup.Markdown(f"{percent(median(values))} ({percent(min(values))} to {percent(max(values))})"),
        f"±{math.expm1(median(change.margin for change in changes)):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs in this folder")
    parser.add_argument("options", nargs="*", help="more options for `pretok-bench bench`")
    args = parser.parse_args()
    started = time.monotonic()

    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        old, copy, slow = (
            build(folder / f"{name}.so", extra)
            for name, extra in (("old", 0), ("copy", 0), ("slow", SLOWDOWN_PERCENT))
        )

        def separate(name: str, library: str) -> Run:
            return bench(folder / f"{name}.json", [f"mine={library}", "pcre2", "onig"], args.options)

        plain, slowed, together = [separate("plain-0", old)], [], []
        for trial in range(args.trials):
            slowed.append(separate(f"slow-{trial}", slow))
            plain.append(separate(f"plain-{trial + 1}", old))
            engines = [f"base={old}", f"copy={copy}", f"slow={slow}"]
            together.append(
                bench(
                    folder / f"together-{trial}.json", engines, [*args.options, "--baseline=base", "--quick"]
                )
            )

    slower = f"{SLOWDOWN_PERCENT}% slower"
    rows = [
        tally("one run", "the same", [against_baseline(without(run, "slow")) for run in together]),
        tally("one run", slower, [against_baseline(without(run, "copy")) for run in together]),
        tally("two runs", "the same", list(map(between_runs, plain, plain[1:]))),
        tally("two runs", slower, list(map(between_runs, plain, slowed))),
    ]
    print(f"{environment(plain[0])} · {time.monotonic() - started:.0f} s\n")
    print(
        markup.table(["way", "head", "gate failed", "Δ base: median (range)", "median margin"], rows, "llrrr")
    )


if __name__ == "__main__":
    main()
