"""Finding the text on which an engine crashes or hangs."""

import time
from collections.abc import Sequence
from contextlib import suppress

from pretok_bench.diagnose.shrink import SHORT_TEXT_CHARACTERS, Shrinker
from pretok_bench.errors import CallError
from pretok_bench.results.verification import Cause
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import Worker

_MAX_SECONDS = 8
_SHARE_OF_TIME_LEFT = 0.25
_HANG_PROBE_S = 0.25


def explain_breakdown(worker: Worker, batch: Batch, error: CallError, part: str) -> Cause:
    timeout = worker.timeout
    try:
        text, reason = _shortest_breaking(worker, batch, error)
    finally:
        worker.timeout = timeout
    if text is None:
        return Cause(summary=error.reason, part=part)
    if error.status == "timeout":
        # The tries had less time than the user allows, which proves a hang only on a short text.
        return Cause(
            summary=error.reason, part=part, text=text if len(text) <= SHORT_TEXT_CHARACTERS else None
        )
    if "crashed" in reason and not worker.compilation.batches:
        with suppress(CallError):
            worker.split(Batch.encoded([text]), singly=False)
            reason = f"reads outside the text: it {reason} only where a guard page lies beside the text"
    return Cause(summary=reason, part=part, text=text)


def _shortest_breaking(worker: Worker, batch: Batch, error: CallError) -> tuple[str | None, str]:
    """Each try may cost a new process or a wait, so this search is bounded by the clock."""
    now = time.monotonic()
    deadline = now + min(_MAX_SECONDS, (worker.deadline - now) * _SHARE_OF_TIME_LEFT)
    reasons: dict[str, str] = {}
    timeout = worker.timeout

    def breaks(texts: Sequence[str]) -> bool:
        if time.monotonic() > deadline:
            return False
        if error.status == "timeout":
            # A new process may be slow to start, which the short wait must not take for the hang.
            worker.timeout = timeout
            worker.split(Batch.encoded([""]))
            worker.timeout = min(timeout, _HANG_PROBE_S)
        try:
            for singly in {True, not worker.compilation.batches}:
                worker.split(Batch.encoded(texts), singly=singly)
        except CallError as again:
            reasons[texts[0]] = again.reason
            return again.status == error.status
        return False

    def first_breaking(texts: Sequence[str]) -> str | None:
        # Passing is the cheap outcome, so the front is tried in growing strides before any halving.
        start, stride = 0, 1
        while start < len(texts):
            tried = texts[start : start + stride]
            if not breaks(tried):
                start, stride = start + stride, stride * 2
            elif len(tried) == 1:
                return tried[0]
            else:
                texts, start, stride = tried, 0, 1 + len(tried) // 8
        return None

    found = first_breaking([batch[index].decode() for index in range(len(batch))])
    if found is None:
        return None, error.reason
    shrinker = Shrinker(first_breaking, found)
    shrinker.shorten()
    return shrinker.text, reasons[shrinker.text]
