"""Builds many emitted splitters into one program for each language, and runs it.

A program reads the file `texts`, where each text follows its length in bytes. For each splitter and text it
writes the count of offsets and then the offsets, in the language's own unit. All numbers are 32-bit words.
"""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from kernel_builds import SANITIZERS, lacks

from pretok_bench import emit
from pretok_bench.emit.files import write_files

RUNNERS = Path(__file__).parent / "emit" / "runners"
STRICT = "-Wall -Wextra -Werror"


@dataclass(frozen=True)
class Toolchain:
    tools: tuple[str, ...]
    runner: str
    declaration: str
    """Of file number {0}."""
    entry: str
    """Of a splitter in that file. {1} is its `member` if the file has many."""
    member: str
    """Of model number {0}."""
    run: str
    encoding: str = "utf-8"
    folder: str = "."


TOOLCHAINS = {
    "c": Toolchain(
        ("cc",),
        "main.c",
        '#include "m{0}.h"',
        "m{0}_split{1},",
        "_m{0}",
        f"cc -std=c99 -pedantic {STRICT} -Wconversion -Wshadow {' '.join(SANITIZERS)} -pthread *.c"
        " && ./a.out",
    ),
    "rust": Toolchain(
        ("rustc",),
        "main.rs",
        "pub mod m{0};",
        "run!(m{0}::{1});",
        "MODEL_M{0}.",
        "rustc -D warnings main.rs && ./main",
    ),
    "go": Toolchain(
        ("go",),
        "main.go",
        '"./m{0}"',
        "{{m{0}.{1}Split, m{0}.{1}Spans}},",
        "SplitterM{0}.",
        "GO111MODULE=off go run main.go",
        folder="m{0}",
    ),
    "js": Toolchain(
        ("node",),
        "main.mjs",
        'import * as m{0} from "./m{0}.mjs";',
        "m{0}{1},",
        ".MODEL_M{0}",
        "node main.mjs",
        "utf-16-le",
    ),
    "java": Toolchain(
        ("javac", "java"),
        "Main.java",
        "",
        "run(M{0}{1}::split, (text, visit) -> M{0}{1}.spans(text, visit::accept));",
        ".MODEL_M{0}",
        "javac --release 8 -encoding ascii -Xlint:all,-options -Werror *.java && java Main",
        "utf-16-le",
    ),
}


def needs(*tools):
    for tool in tools:
        if not shutil.which(tool):
            lacks(tool)


def shell(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr[-4000:]}"
    return done.stdout


def emit_into(folder, models, language, name="mine", **options):
    """Takes one model, or a list of them."""
    models = models if isinstance(models, list) else [models]
    arguments = tuple(word for model in models for word in ("--model", model.name))
    request = emit.Request(language, name, arguments, **options)
    write_files(folder, emit.generate(models, request))
    return request


def emitted_spans(language, models, texts, folder, run=None, together=False, **options):
    """By model and text. The texts are bytes in the language's encoding, and need not be valid.

    Each model gets a file of its own, unless they go `together`.
    """
    toolchain = TOOLCHAINS[language]
    needs(*toolchain.tools)
    numbers = range(len(models))
    if together:
        files = [[replace(model, name=f"m{number}") for number, model in enumerate(models)]]
        entries = [toolchain.entry.format(0, toolchain.member.format(number)) for number in numbers]
    else:
        files, entries = models, [toolchain.entry.format(number, "") for number in numbers]
    for number, file in enumerate(files):
        emit_into(folder / toolchain.folder.format(number), file, language, f"m{number}", **options)
    source = (RUNNERS / f"{toolchain.runner}.in").read_text()
    source = source.replace(
        "// DECLARATIONS", "\n".join(map(toolchain.declaration.format, range(len(files))))
    )
    source = source.replace("// ENTRIES", "\n".join(entries))
    (folder / toolchain.runner).write_text(source)
    (folder / "texts").write_bytes(b"".join(len(text).to_bytes(4, "little") + text for text in texts))
    shell(f"{run or toolchain.run} >spans", folder)

    words, at, spans = np.fromfile(folder / "spans", "<u4"), 0, []
    while at < len(words):
        spans.append(words[at + 1 : at + 1 + int(words[at])].reshape(-1, 2))
        at += 1 + int(words[at])
    assert len(spans) == len(models) * len(texts)
    return [spans[number * len(texts) : (number + 1) * len(texts)] for number in numbers]
