"""Scanners as the bytes that the kernel loads, and the cache."""

from collections.abc import Sequence

from pretok_bench.models.chain import Stage
from pretok_bench.tables.cache import cached


def compiled_tables(stages: Sequence[Stage]) -> bytes:
    """Raises UnsupportedError for what an automaton cannot express within the limits."""

    def build() -> bytes:
        # Start-up cost: a warm load does without the compiler and numpy.
        from pretok_bench.tables.compiler import plain_scanners
        from pretok_bench.tables.format import kernel_tables

        return kernel_tables(plain_scanners(stages))

    return cached("tables", stages, build)
