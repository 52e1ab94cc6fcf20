"""What we work out on an engine's behalf: its spelling of a regex, or which of its grammars a model is.

That can take seconds and megabytes, which are our cost and not the engine's. So each worker inherits what
those before it have found, and the one whose setup is measured works out nothing.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")

known: dict[Hashable, Any] = {}


def remembered(work: Callable[..., T], *args: Hashable) -> T:
    key = (work.__name__, *args)
    if key not in known:
        known[key] = work(*args)
    return cast(T, known[key])
