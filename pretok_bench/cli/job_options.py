"""--jobs and --scheduler, for the commands that read a whole corpus."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from pretok_bench.cli.options import Command
from pretok_bench.corpus import Source
from pretok_bench.corpus.opening import Progress
from pretok_bench.corpus.shards import stored_bytes
from pretok_bench.errors import needing

if TYPE_CHECKING:
    from pretok_bench.census.runners import Runner

_MOST_JOBS = 64


def job_options(command: Command) -> Command:
    """Passes `jobs` and `scheduler` as given."""
    jobs = click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(1, _MOST_JOBS),
        default=1,
        show_default=True,
        help="How many parts of the input to work on at once.",
    )
    scheduler = click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Let the workers of this Dask scheduler read the --input. Needs the dask extra.",
    )
    return jobs(scheduler(command))


def open_runner(jobs: int, scheduler: str | None, sources: Sequence[Source]) -> "Runner":
    """It lasts as long as the command."""
    from pretok_bench.census.runners import Processes, Runner

    context = click.get_current_context()
    if scheduler is None:
        return context.with_resource(closing(Processes(jobs) if jobs > 1 else Runner()))
    if not scheduler.strip():
        raise click.UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    if jobs > 1:
        raise click.UsageError("give --jobs or --scheduler, not both")
    if not context.params["input_paths"] or stored_bytes(sources) is None:
        raise click.UsageError("--scheduler needs an --input of files, which its workers read for themselves")
    with needing("--scheduler", "distributed"):
        from pretok_bench.census.cluster import Cluster
    return context.with_resource(closing(Cluster(scheduler)))


@contextmanager
def progress(sources: Sequence[Source]) -> Iterator[Progress]:
    """A bar of the bytes read, on a terminal."""
    from tqdm import tqdm

    with tqdm(total=stored_bytes(sources), unit="B", unit_scale=True, leave=False, disable=None) as bar:
        yield bar.update
