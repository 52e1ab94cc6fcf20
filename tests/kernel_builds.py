"""Ways to run the kernel: the installed module, and tests/kernel/driver.c under sanitizers and emulators."""

import os
import platform
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from kernel_oracle import TILE, by_text, in_chunks
from run_folder import made_once, mention_in_summary
from split_oracles import IS_FULL_RUN

from pretok_bench.native import _kernel
from pretok_bench.splitter.streams import Stream

TESTS = Path(__file__).parent
LIBRARY = TESTS.parent / "libpretok"
KERNEL_SOURCES = sorted(LIBRARY.glob("src/**/*.c"))
INCLUDE = f"-I{LIBRARY / 'include'}"
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# Instrumented or emulated vector code is slow to compile when it is unrolled and inlined.
QUICK_BUILD = ("-O1", "-fno-unroll-loops", "-Dalways_inline=unused")
EMULATED_AVX512 = ("-include", str(TESTS / "kernel" / "emulated_avx512.h"))
# Small, so that the edges of chunks are many.
DRIVER_CHUNK = 2 * TILE
_EXIT_NOT_LOADED = 3


def lacks(what):
    """Skips the test, unless the environment insists on every build."""
    (pytest.fail if os.environ.get("PRETOK_BENCH_REQUIRE_TOOLS") else pytest.skip)(f"needs {what}")


@dataclass(frozen=True)
class Build:
    how: str
    compiler: str
    flags: tuple[str, ...]
    isas: tuple[str, ...]
    """Those that are compiled besides the scalar one. Vector code is slow to build."""
    emulator: tuple[str, ...] = ()
    isa_flags: tuple[str, ...] = ()
    header: str = "stdio.h"


SANITIZED = Build("under ASan and UBSan", "clang", (*QUICK_BUILD, *SANITIZERS), _kernel.ISAS)
THREAD_SANITIZED = Build("under TSan", "clang", (*QUICK_BUILD, "-fsanitize=thread"), ())
QEMU = Build("under QEMU", "aarch64-linux-gnu-gcc", ("-O1", "-static"), ("neon",), emulator=("qemu-aarch64",))
SIMDE = Build(
    "through SIMDe under ASan",
    "clang",
    SANITIZED.flags,
    ("avx512",),
    isa_flags=("-fno-sanitize=undefined", *EMULATED_AVX512),
    header="simde/x86/avx512.h",
)


@cache
def _driver(build):
    """The program, or None for want of a tool."""
    if not all(map(shutil.which, [build.compiler, *build.emulator])):
        return None
    program = made_once(build.how, partial(_compile, build)) / "driver"
    return program if program.exists() else None


def _compile(build, folder):
    chunk = f"-DCHUNK_TILES={DRIVER_CHUNK // TILE}"
    command = [build.compiler, *build.flags, "-w", "-pthread", chunk, INCLUDE]
    probe = f"#include <{build.header}>\nint main(void) {{}}".encode()
    if subprocess.run([*command, "-xc", "-"], input=probe, cwd=folder, capture_output=True).returncode:
        return
    portable = [*LIBRARY.glob("src/*.c"), LIBRARY / "src/isa/scalar.c", TESTS / "kernel" / "driver.c"]
    common = made_once(
        " ".join([build.compiler, *build.flags]),
        lambda objects: subprocess.run([*command, "-c", *portable], cwd=objects, check=True),
    )
    objects = sorted(common.iterdir())
    for isa in ("avx512", "avx2", "neon"):
        if isa in build.isas:
            source = [*build.isa_flags, LIBRARY / "src" / "isa" / f"{isa}.c"]
        else:
            source = [f"-DABSENT=pretok_{isa}", TESTS / "kernel" / "absent_isa.c"]
        subprocess.run([*command, "-c", *source, "-o", f"{isa}.o"], cwd=folder, check=True)
        objects.append(f"{isa}.o")
    subprocess.run([*command, *objects, "-o", "driver"], cwd=folder, check=True)


@dataclass(frozen=True)
class Module:
    isa: str

    def __str__(self):
        return f"{self.isa} natively"

    def split(self, tables, texts, threads=1, unit=0):
        kernel = self._load(tables)
        return [np.frombuffer(kernel.spans(text, threads, unit), np.uint32).reshape(-1, 2) for text in texts]

    def split_batch(self, tables, texts, unit=0):
        pairs, first_rows = self._load(tables).spans_batch(tuple(texts), unit)
        return by_text(np.frombuffer(pairs, np.uint32).reshape(-1, 2), np.frombuffer(first_rows, np.int64))

    def split_streamed(self, tables, texts):
        stream, sizes = Stream(self._load(tables)), cycle([1, 2, 700, 1, 0, 3, 40000, 17, 5, 16384])
        parts = ([*map(stream.feed_spans, in_chunks(text, sizes)), stream.finish_spans()] for text in texts)
        return [np.concatenate(spans).astype(np.uint32) for spans in parts]

    def are_utf8(self, tables, texts):
        kernel = self._load(tables)
        return [accepts(lambda text: kernel.spans(text, 1), text) for text in texts]

    def _load(self, tables):
        mention_in_summary(f"The kernel ran as {self}")
        return _kernel.Kernel(tables, self.isa)


@dataclass(frozen=True)
class Driver:
    isa: str
    build: Build

    def __str__(self):
        return f"{self.isa} {self.build.how}"

    def split(self, tables, texts, threads=1, unit=0):
        return by_text(*self._run(tables, texts, "each" if threads == 1 else str(threads), unit))

    def split_batch(self, tables, texts, unit=0):
        return by_text(*self._run(tables, texts, "batch", unit))

    def split_streamed(self, tables, texts):
        return by_text(*self._run(tables, texts, "stream"))

    def split_unchecked(self, tables, texts):
        return by_text(*self._run(tables, texts, "unchecked"))

    def are_utf8(self, tables, texts):
        return self._run(tables, texts, "utf8")[1].astype(bool).tolist()

    def _run(self, tables, texts, mode, unit=0):
        program = _driver(self.build) or lacks(
            f"{', '.join([self.build.compiler, *self.build.emulator])} and <{self.build.header}> for {self}"
        )
        header = np.array([len(texts), *np.cumsum([0, *map(len, texts)])], np.int64)
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(tables)
            done = subprocess.run(
                [*self.build.emulator, program, file.name, self.isa, mode, str(unit)],
                input=b"".join([header.tobytes(), *texts]),
                capture_output=True,
                timeout=300,
            )
        if done.returncode == _EXIT_NOT_LOADED:
            raise ValueError(done.stderr.decode())
        assert (done.returncode, done.stderr) == (0, b""), done.stderr.decode()
        mention_in_summary(f"The kernel ran as {self}")
        output = np.frombuffer(done.stdout, np.uint32).reshape(-1, 2)
        pairs, rows = np.split(output, [len(output) - len(texts)])
        return pairs, rows.view(np.int64).ravel()


def accepts(decode, text):
    try:
        decode(text)
    except UnicodeError:
        return False
    return True


SANITIZED_TARGETS = [Driver(isa, SANITIZED) for isa in _kernel.ISAS]
TARGETS = [*map(Module, _kernel.ISAS), *SANITIZED_TARGETS]
if platform.machine() == "x86_64":
    TARGETS += [Driver("neon", QEMU), Driver("avx512", SIMDE)]


def on(targets):
    return pytest.mark.parametrize("target", targets, ids=lambda target: str(target).replace(" ", "-"))


def on_every_target(names, cases, in_builds, targets=TARGETS):
    """The module takes every case. Sanitizers and emulators are slow, and by default take `in_builds`."""
    rows = [
        pytest.param(*case, target, id=name_of(*case, target))
        for case, target in product(cases, targets)
        if IS_FULL_RUN or isinstance(target, Module) or case in in_builds
    ]
    return pytest.mark.parametrize(f"{names}, target", rows)


def name_of(*values):
    return "-".join(getattr(value, "__name__", str(value)) for value in values).replace(" ", "-")
