"""Prints reports/disagreements.md from the output of the real commands. It needs the peers, and minutes.

python benchmarks/disagreements.py > reports/disagreements.md
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator

from pretok_bench.measure.machine import cpu_name
from pretok_bench.workers.worker import describe_engines

RIVALS = ("onig", "pcre2", "regex", "fancy", "bitcannon")
AS_WRITTEN = {
    "cl100k-tiktoken": RIVALS,
    "o200k": RIVALS,
    "kimi-k2": ("pcre2",),
    "deepseek": ("bitcannon",),
    "bert": ("bitcannon",),
}
STRESSED = ("o200k",)


def output_of(*arguments: str) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "pretok_bench", *arguments], stdout=subprocess.PIPE, encoding="utf-8"
    )
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)
    report = done.stdout.rpartition("\nVersions: ")[0].strip()
    title, _, body = re.sub("^##", "###", report, flags=re.MULTILINE).partition("\n")
    return f"{title}\n\n`pretok-bench {shlex.join(arguments)}`\n{body}"


def sections() -> Iterator[str]:
    described = describe_engines()
    versions = ", ".join(f"`{name}` {getattr(described[name], 'version', '')}" for name in RIVALS)
    yield "# Where the engines disagree and break"
    yield (
        "Written by `python benchmarks/disagreements.py` from the commands shown. "
        f"[Proving splits equal](../docs/verify.md) explains them.\nEngines: {versions}.\n"
        f"Times are from {cpu_name()}."
    )
    yield "## Disagreements"
    yield (
        "Each regex engine gets the pattern exactly as it was published. The right split is that of the\n"
        "pattern's own dialect under Unicode 16, so a mismatch of a regex engine shows the risk of moving a\n"
        "pattern between engines, and need not be a bug. bitcannon reads no regex: its faults are its own."
    )
    for model, names in AS_WRITTEN.items():
        engines = [argument for name in names for argument in ("--engine", name)]
        yield output_of("verify", "--model", model, "--as-written", *engines)
    yield "## Limits"
    yield "Here each engine gets the translated pattern, with the settings that `bench` gives it."
    for model in STRESSED:
        yield output_of("stress", "--model", model)


if __name__ == "__main__":
    for number, section in enumerate(sections()):
        print(f"\n{section}" if number else section, flush=True)
