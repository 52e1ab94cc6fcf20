"""`pretok-bench encode`: whole tokenizer libraries side by side."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from pretok_bench.cli.engine_options import (
    baseline_option,
    json_option,
    quick_option,
    threads_option,
    timeout_option,
)
from pretok_bench.cli.options import input_options, sample_option
from pretok_bench.corpus import Shape, Source
from pretok_bench.display import printable
from pretok_bench.engines.encoders.adapters import ADAPTERS

_WORKERS, _QUICK_WORKERS = 5, 2


@click.command("encode", short_help="Time whole tokenizers, and the share that splitting takes.")
@click.option(
    "--model",
    "model_specs",
    metavar="MODEL",
    multiple=True,
    required=True,
    help="A tokenizer.json or its folder, a Hugging Face id, gpt2, cl100k, o200k, deepseek, "
    "or 'all' for those four.",
)
@input_options
@sample_option
@click.option(
    "--engine",
    "engines",
    metavar="NAME[@PYTHON]",
    multiple=True,
    help=f"A library, and the Python of the environment that has it.  [default: {', '.join(ADAPTERS)}]",
)
@click.option(
    "--shape",
    type=click.Choice([shape.value for shape in Shape]),
    default=Shape.WHOLE.value,
    show_default=True,
    help="Feed each text whole, line by line, or in blocks of 4 KiB.",
)
@threads_option
@baseline_option
@json_option
@quick_option
@timeout_option
def command(
    model_specs: Sequence[str],
    sources: list[Source],
    sample_bytes: int,
    engines: Sequence[str],
    shape: str,
    threads: list[int],
    baseline: str | None,
    json_path: Path | None,
    quick: bool,
    timeout: float,
) -> None:
    """Time whole tokenizers, and estimate the share that splitting takes.

    Exits with 1 if a library gives other ids than the reference, crashes or hangs.
    """
    from tqdm import tqdm

    from pretok_bench.measure.cells import fixture_info
    from pretok_bench.measure.encode import workloads
    from pretok_bench.measure.encode.bench import EncodePlan, bench
    from pretok_bench.measure.encode.libraries import select_libraries
    from pretok_bench.measure.encode.vocabulary import MAIN_MODELS, load_vocabulary
    from pretok_bench.measure.record import Recorder
    from pretok_bench.report.markdown import render
    from pretok_bench.results import exit_status

    libraries = select_libraries(engines)
    if baseline is not None and baseline not in (names := [library.name for library in libraries]):
        raise click.UsageError(f"--baseline {baseline} is not among the engines: {', '.join(names)}")
    specs = [name for spec in model_specs for name in (MAIN_MODELS if spec == "all" else [spec])]
    samples = {source: source.sample(sample_bytes) for source in sources}
    pool, pool_sample = workloads.pool(sources, sample_bytes)
    samples[pool] = pool_sample
    counts, workers = [count for count in threads if count > 1], _QUICK_WORKERS if quick else _WORKERS

    with Recorder(json_path, "encode") as recorder, tempfile.TemporaryDirectory(prefix="pretok-") as folder:
        run = recorder.run
        run.baseline = baseline
        run.fixtures = {source.name: fixture_info(source, sample) for source, sample in samples.items()}
        run.fixtures[pool.name].pooled = True
        loaded = [load_vocabulary(spec, Path(folder, str(n)), libraries) for n, spec in enumerate(specs)]
        for vocabulary in {vocabulary.name: vocabulary for vocabulary in loaded}.values():
            loads = workloads.workloads(samples, Shape(shape), vocabulary.files["adds_tokens"])
            plan = EncodePlan(libraries, loads, counts, workers, timeout)
            title = printable(vocabulary.name)
            with tqdm(total=plan.steps, desc=title, unit="step", leave=False, disable=None) as progress:
                bench(vocabulary, plan, recorder, progress.update)

    click.echo(render(run).rstrip("\n"))
    sys.exit(exit_status(run))
