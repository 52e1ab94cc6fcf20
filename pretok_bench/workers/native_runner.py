"""Running a native splitter in the C loop that all such engines share."""

import ctypes
import mmap
import operator
from array import array

from pretok_bench.engines.protocol import Context, NativeSplitter
from pretok_bench.errors import CallError
from pretok_bench.native import _loops
from pretok_bench.workers import serve
from pretok_bench.workers.runner import UNSTEADY, RawOutput, Runner, TimedPasses

_SPAN_BYTES = 8
# A text has at most one piece per byte. The slack lets a vector store run past the last span.
_SLACK_SPANS = 64
_CANARY = b"\xa5" * 4096
_ERRORS = {-1: "the span buffer is too small", -2: "ran out of memory"}
_PROT_NONE = 0


class _Watch(ctypes.Structure):
    """The `struct watch` of native/loops_module.c."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("split", "context", "progress", "room", "room_end"))


class NativeRunner(Runner):
    def __init__(self, splitter: NativeSplitter, context: Context, data: bytes, bounds: "array[int]") -> None:
        self._splitter = splitter
        self._context = context
        self._data = data
        self._bounds = bounds
        self._rows = array("q", bytes(8 * len(bounds)))
        self._capacity = len(data) + _SLACK_SPANS
        # Pages that no span reaches cost no memory.
        self._spans = mmap.mmap(-1, self._capacity * _SPAN_BYTES + len(_CANARY), mmap.MAP_PRIVATE)
        self._spans[-len(_CANARY) :] = _CANARY
        self._checked: bytes | None = None

    def run(self, singly: bool = False) -> RawOutput:
        splitter = self._splitter
        if splitter.batch and not singly:
            count = self.time(1).pieces
        else:
            watch = _Watch(splitter.split, self._context.address, _address(serve.progress))
            if singly:
                longest = max(map(operator.sub, self._bounds[1:], self._bounds), default=0)
                _pages, watch.room, watch.room_end = _between_guard_pages(longest)
            count = self._repeat(_loops.WATCHED_SPLIT, 0, ctypes.addressof(watch), 1).pieces
        self._rows[-1] = count
        self._checked = self._spans[: count * _SPAN_BYTES]
        return RawOutput(self._checked, self._rows.tobytes())

    def time(self, loops: int) -> TimedPasses:
        return self._repeat(self._splitter.split, self._splitter.batch, self._context.address, loops)

    def time_classify(self, loops: int) -> TimedPasses:
        return self._repeat(self._splitter.classify, 0, self._context.address, loops)

    def check_timed_pass(self) -> None:
        if self._checked is not None and self._spans[: len(self._checked)] != self._checked:
            raise CallError("error", UNSTEADY)

    def confirm(self) -> None:
        if (checked := self._checked) is None:
            return
        # Else a splitter that has stopped writing would be credited with its old spans.
        self._spans[: len(checked)] = bytes(len(checked))
        if self.run().items != checked:
            raise CallError("error", UNSTEADY)

    def _repeat(self, split: int, batch: int, context: int, loops: int) -> TimedPasses:
        buffers = self._data, self._bounds, self._spans, self._rows
        timed = TimedPasses(*_loops.repeat(split, batch, context, *buffers, self._capacity, loops))
        if self._spans[-len(_CANARY) :] != _CANARY:
            self._spans[-len(_CANARY) :] = _CANARY
            raise CallError("error", "wrote past the end of the span buffer")
        if timed.pieces > self._capacity:
            raise CallError("error", "returned more spans than the buffer holds")
        if (code := timed.pieces) < 0:
            raise CallError("error", {**_ERRORS, **self._splitter.errors}.get(code, f"returned error {code}"))
        return timed


def _address(buffer: mmap.mmap | memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def _between_guard_pages(size_bytes: int) -> tuple[mmap.mmap, int, int]:
    """The owner, the start and the end of room for that many bytes, with no access on either side."""
    page = mmap.PAGESIZE
    pages = mmap.mmap(-1, (size_bytes // page + 3) * page, mmap.MAP_PRIVATE)
    start, end = _address(pages) + page, _address(pages) + len(pages) - page
    for guard in (start - page, end):
        if ctypes.pythonapi.mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), _PROT_NONE):
            raise OSError("cannot set a guard page")
    return pages, start, end
