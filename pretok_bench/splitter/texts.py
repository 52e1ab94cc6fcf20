"""What a splitter takes as text, and the arrays that it gives back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

from pretok_bench.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Text = str | bytes | bytearray | memoryview
Unit = Literal["byte", "char", "utf16"]
UNITS: tuple[Unit, ...] = get_args(Unit)
"""In the order of pretok_unit."""

REFUSALS = (UnicodeError, OverflowError)
"""What the kernel raises for a bad text. `refusal` says what is wrong with it."""

_MAX_TEXT_BYTES = 2**32 - 1


def unit_number(unit: Unit) -> int:
    if not isinstance(unit, str):
        raise TypeError(f"unit must be a str, not {type(unit).__name__}")
    if unit not in UNITS:
        raise InputError(f"unknown unit {unit!r}; the units are {', '.join(UNITS)}")
    return UNITS.index(unit)


def array_of(buffer: Any, dtype: str) -> "NDArray[Any]":
    # Imported here because it takes longer than all the rest of `load`, and `split` has no need of it.
    import numpy

    return numpy.frombuffer(buffer, dtype)


def pairs_of(buffer: bytearray, dtype: str = "uint32") -> "NDArray[Any]":
    return array_of(buffer, dtype).reshape(-1, 2)


def require_many(texts: object, method: str) -> None:
    if isinstance(texts, Text):
        raise TypeError(f"{method} takes many texts; put a single one in a list")


def refusal(text: Text, offset: int = 0) -> InputError:
    return InputError(_fault(text, offset) or "the text changed while it was split")


def refusal_among(texts: Iterable[Text], first_index: int = 0) -> InputError:
    faults = (
        f"text {index}: {fault}" for index, text in enumerate(texts, first_index) if (fault := _fault(text))
    )
    return InputError(next(faults, "a text changed while it was split"))


def _fault(text: Text, offset: int = 0) -> str | None:
    try:
        size = len(text.encode()) if isinstance(text, str) else memoryview(text).nbytes
        if size > _MAX_TEXT_BYTES:
            return f"the text has {size:,} bytes, and the limit is {_MAX_TEXT_BYTES:,}"
        if not isinstance(text, str):
            str(text, "utf-8")
    except UnicodeEncodeError as error:
        return f"lone surrogate U+{ord(error.object[error.start]):04X} at character {error.start}"
    except UnicodeDecodeError as error:
        return f"invalid UTF-8 at byte {offset + error.start} ({error.reason})"
    return None
