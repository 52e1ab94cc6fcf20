"""The tables of docs/performance.md that are drawn from saved runs.

python benchmarks/targets.py REAL_TEXT_RUN.json FIXTURES_RUN.json
"""

import sys

import numpy as np
import pandas as pd

from pretok_bench import results


def times(run: results.Run) -> pd.DataFrame:
    """ns/byte: a row for each shape, model and fixture, and a column for each engine."""
    rows = pd.DataFrame(result.model_dump() for result in run.results if result.threads == 1)
    return rows.pivot_table("ns_per_byte", ["shape", "model", "fixture"], "engine", sort=False)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n\n{table.to_markdown(floatfmt='.2f')}\n")


def main(real_run: results.Run, bundled_run: results.Run) -> None:
    real, bundled = times(real_run), times(bundled_run)
    kernels = [engine for engine in real.columns if real_run.kernel(engine)]
    means = np.exp(np.log(real).groupby(["shape", "model"], sort=False).mean())
    for shape in means.index.unique("shape"):
        show(f"Geometric mean ns/byte, {shape}", means.loc[shape].T)
        for ours in kernels:
            speed_ups = real.loc[shape].drop(columns=kernels).div(real.loc[shape][ours], axis=0)
            by_model = speed_ups.groupby("model", sort=False)
            show(f"Speed-up of {ours}, {shape}", by_model.agg(lambda cells: np.exp(np.log(cells).mean())).T)
            show(f"Least speed-up of {ours} on any file, {shape}", by_model.min().T)
            show(
                f"Files on which {ours} loses, {shape}", (speed_ups < 1).groupby("model", sort=False).sum().T
            )

    def lead_on_pcre2(run: pd.DataFrame) -> pd.Series:
        return run.loc["whole", "pcre2"] / run.loc["whole", "fsm"]

    agreement = (lead_on_pcre2(bundled) / lead_on_pcre2(real)).dropna().unstack("model", sort=False)
    show("Speed-up of fsm on PCRE2: bundled fixture over real text", agreement)


if __name__ == "__main__":
    main(*map(results.load, sys.argv[1:3]))
