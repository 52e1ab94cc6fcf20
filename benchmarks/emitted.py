"""Emitted splitters against what their languages have already. Each language is one run of `bench`.

python benchmarks/emitted.py c|rust|go|js|java [OPTIONS OF BENCH, such as --input FOLDER]
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from targets import show, times

from pretok_bench import emit, models, results
from pretok_bench.emit.files import write_files

MODELS = ("gpt2", "cl100k", "o200k", "deepseek")
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DRIVERS = {
    "v8": f"v8=cmd:node {shlex.quote(str(EXAMPLES / 'regex_driver.mjs'))} {{model}}",
    "jdk": f"jdk=cmd:java {shlex.quote(str(EXAMPLES / 'RegexDriver.java'))} {{model}}",
}
# Each emitted splitter, and its rival.
RACES = {
    "c": [("c", "pcre2"), ("simd", "fsm")],
    "rust": [("rust", "fancy")],
    "go": [("go", "c")],
    "js": [("js", "v8")],
    "java": [("java", "jdk")],
}


def built(kind: str, folder: Path) -> str:
    """Builds each model with the command that `emit` advises, and returns one spec for them all."""
    request = emit.Request("c" if kind == "simd" else kind, "mine", simd=kind == "simd", driver=True)
    commands = emit.commands(request)
    for name in MODELS:
        write_files(folder / name, emit.generate(models.load_model(name), request))
        subprocess.run(commands.get("build", ":"), shell=True, cwd=folder / name, check=True)
    if commands["engine"].startswith("lib:"):
        return f"{kind}=" + re.sub("^lib:", f"lib:{folder}/{{model}}/", commands["engine"])
    return f"{kind}=cmd:env -C {folder}/{{model}} {commands['engine'].removeprefix('cmd:')}"


def main(language: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "run.json")
        command = [sys.executable, "-m", "pretok_bench", "bench", *options, "--json", str(saved)]
        command += [f"--model={name}" for name in MODELS]
        for name in (name for race in RACES[language] for name in race):
            is_emitted = name == "simd" or name in emit.LANGUAGES
            command.append(
                f"--engine={built(name, Path(scratch, name)) if is_emitted else DRIVERS.get(name, name)}"
            )
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        cells = times(results.load(saved))
    for ours, rival in RACES[language]:
        cells[f"{rival} / {ours}"] = cells[rival] / cells[ours]
    means = np.exp(np.log(cells).groupby(["shape", "model"], sort=False).mean())
    for shape in means.index.unique("shape"):
        show(f"Geometric mean ns/byte, and ratios, {shape}", means.loc[shape].T)


if __name__ == "__main__":
    main(*sys.argv[1:])
