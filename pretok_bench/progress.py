"""Progress bars. They go to standard error, and only if that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from pretok_bench.display import printable


@contextmanager
def progress_bar(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes how many more units are done. Past its total, the bar becomes a counter."""
    with tqdm(
        desc=printable(title), total=total, unit=unit, unit_scale=unit == "B", leave=False, disable=None
    ) as bar:
        yield bar.update
