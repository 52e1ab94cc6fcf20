"""From the Rust library's handles to the harness's plug-in types."""

from collections.abc import Callable

from pretok_bench.engines import Context, NativeSplitter
from pretok_bench_peers import _native

BUILD = f"release, fat LTO, target-cpu={_native.TARGET_CPU}"


def native_splitter(
    build: Callable[[], _native.Handle],
    *,
    classifies: bool = False,
    rewrites: tuple[str, ...] = (),
) -> NativeSplitter:
    """Each thread gets a handle built anew, since clones of a regex would contend for its cache."""
    first = build()
    unused = [first]

    def new_context() -> Context:
        handle = unused.pop() if unused else build()
        return Context(handle.address, handle)

    return NativeSplitter(
        split=first.split,
        new_context=new_context,
        classify=first.classify if classifies else 0,
        errors=_native.errors(),
        rewrites=rewrites,
    )
