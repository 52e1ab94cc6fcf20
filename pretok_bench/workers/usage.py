"""Taking the turns of other processes off a sample's clock.

On a shared core a slow engine's long sample is interrupted, and a fast one's short sample is not.
"""

from __future__ import annotations

import resource
import time
from typing import NamedTuple


class Usage(NamedTuple):
    cpu_ns: int
    waits: int
    """How often this process has given up its core."""
    interruptions: int
    """How often the core was taken from it."""

    @classmethod
    def so_far(cls) -> Usage:
        counts = resource.getrusage(resource.RUSAGE_SELF)
        return cls(time.process_time_ns(), counts.ru_nvcsw, counts.ru_nivcsw)


def own_time_ns(elapsed_ns: int, before: Usage, after: Usage) -> int:
    """The CPU time if others have interrupted. An engine that has waited by itself pays for all."""
    if after.interruptions == before.interruptions or after.waits != before.waits:
        return elapsed_ns
    return min(elapsed_ns, after.cpu_ns - before.cpu_ns)
