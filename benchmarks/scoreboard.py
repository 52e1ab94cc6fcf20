"""Writes reports/scoreboard.md and docs/gpt2-time.png from one run. It needs the peers and a C compiler.

python benchmarks/scoreboard.py CORPUS_FOLDER ...
"""

import argparse
import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from match_loops import timer
from pretok_bench_peers import _native
from scoreboard_report import FLOOR, RIVALS, render

from pretok_bench import corpus
from pretok_bench.checking.reference import Reference
from pretok_bench.engines import Context, NativeSplitter
from pretok_bench.engines.registry import select_engines
from pretok_bench.errors import CallError, InputError
from pretok_bench.measure.bench import BenchOptions, effort_for
from pretok_bench.measure.cells import Cell
from pretok_bench.measure.harness import BenchPlan, Effort, Harness
from pretok_bench.measure.record import Recorder
from pretok_bench.measure.sampling import Samples, Timer
from pretok_bench.measure.workloads import Workload, fixture_info, sample_each, workloads
from pretok_bench.models import Model, load_model
from pretok_bench.native import _kernel
from pretok_bench.progress import progress_bar
from pretok_bench.report import charts
from pretok_bench.results import ModelInfo, Run
from pretok_bench.workers.native_runner import NativeRunner

ROOT = Path(__file__).parents[1]
MODELS = ("gpt2", "cl100k", "o200k", "deepseek")
OPTIONS = BenchOptions(quick=True)
# Another process on our core spoils the caches.
MIN_CPU_SHARE = 0.9


class HarnessWithFloor(Harness):
    """The floor would fail a worker's check of its spans, so it takes its turns from this process."""

    def __init__(self, model: Model, plan: BenchPlan, recorder: Recorder, floor: NativeSplitter) -> None:
        super().__init__(model.name, model, Reference(model), plan, recorder)
        self._floor = floor
        self._floor_cells = {workload: Cell(model.name, FLOOR, workload) for workload in plan.workloads}

    def _take_samples(
        self, workload: Workload, timers: Mapping[Hashable, Timer], number: int
    ) -> Samples[Hashable]:
        batch, cell = workload.batch, self._floor_cells[workload]
        expected = self._expected[batch]
        if isinstance(expected, CallError):
            sys.exit(f"nothing was written: {workload.fixture}: {expected}")
        runner = NativeRunner(
            self._floor, Context(len(expected.spans)), batch.data, array("q", [0, len(batch.data)])
        )
        samples = super()._take_samples(workload, {**timers, FLOOR: timer(runner)}, number)
        cell.samples += [(number, pass_ns) for pass_ns in samples.pass_ns[FLOOR]]
        return samples

    def _record(self, workload: Workload) -> None:
        super()._record(workload)
        self._recorder.record(self._floor_cells[workload].results())


def build_floor() -> NativeSplitter:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("floor.c"), f"{folder}/floor.so"
        flags = ["-O3", "-march=native", "-funroll-loops", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", library], check=True)
        return NativeSplitter(split=ctypes.cast(ctypes.CDLL(library).floor_loop, ctypes.c_void_p).value or 0)


def measure(inputs: Sequence[Path], effort: Effort) -> Run:
    sources = sorted(corpus.open_inputs(inputs).sources, key=lambda source: source.name)
    samples = sample_each(sources, OPTIONS.sample_bytes)
    engines = select_engines([*(f"fsm-{isa}" for isa in _kernel.ISAS), *RIVALS])
    plan = BenchPlan(engines, workloads(samples, OPTIONS.shapes, OPTIONS.threads), effort, OPTIONS.timeout)
    fixtures = {source.name: fixture_info(source, sample) for source, sample in samples.items()}
    floor = build_floor()
    with Recorder(None, "split", None, fixtures) as recorder:
        for model in map(load_model, MODELS):
            recorder.run.models[model.name] = ModelInfo()
            harness = HarnessWithFloor(model, plan, recorder, floor)
            with progress_bar(model.name, plan.steps, "step") as advance:
                for _ in range(effort.workers):
                    harness.measure_in_fresh_workers(advance)
    return recorder.run


def cpu_share_since(start: os.times_result) -> float:
    """The CPU time of this process and its finished workers, over the time that has passed."""
    *cpu_seconds, elapsed = (now - before for now, before in zip(os.times(), start, strict=True))
    return sum(cpu_seconds) / elapsed


def compiler_of(library: str) -> str:
    """From the notes that compilers leave in a binary. GCC comes last, as the C library adds its note too."""
    binary = Path(library).read_bytes()
    for note in (rb"rustc version [\d.]+", rb"clang version [\d.]+", rb"GCC: \(.*?\) [\d.]+"):
        if found := re.search(note, binary):
            return re.sub(r":.*\)| version", "", found[0].decode())
    return "an unknown compiler"


def draw_chart(run: Run, path: Path) -> None:
    of_gpt2 = run.model_copy(update={"results": [each for each in run.results if each.model == "gpt2"]})
    with tempfile.TemporaryDirectory() as folder:
        charts.draw(of_gpt2, Path(folder))
        shutil.copyfile(Path(folder, path.name), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="+", type=Path, help="folders of text files")
    parser.add_argument("--cpu", help="the CPU's name, where a virtual machine gives only a vague one")
    parser.add_argument("--workers", type=int, default=effort_for(OPTIONS).workers, help="for each engine")
    parser.add_argument("--out", type=Path, default=ROOT, help="the folder that gets reports/ and docs/")
    arguments = parser.parse_args()
    if arguments.workers < 1:
        parser.error("--workers must be at least 1")
    report, chart = arguments.out / "reports/scoreboard.md", arguments.out / "docs/gpt2-time.png"
    for path in (report, chart):
        path.parent.mkdir(parents=True, exist_ok=True)

    start = os.times()
    try:
        run = measure(arguments.corpora, replace(effort_for(OPTIONS), workers=arguments.workers))
    except InputError as error:
        sys.exit(str(error))
    if failed := next(filter(run.fails, run.results), None):
        sys.exit(f"nothing was written: {failed.engine} on {failed.model}, {failed.fixture}: {failed.reason}")
    if (share := cpu_share_since(start)) < MIN_CPU_SHARE:
        sys.exit(f"nothing was written: the run got {share:.0%} of a core, so the machine is busy")
    run.machine.cpu = arguments.cpu or run.machine.cpu
    page = render(run, compiler_of(_kernel.__file__), compiler_of(_native.__file__))
    draw_chart(run, chart)
    report.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
