"""Where in a record its texts are: `text`, `meta.url`, `messages[].content`."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from pretok_bench.errors import InputError

DEFAULT_FIELD = "text"
MAX_RECORD_BYTES = 32 << 20
EACH = "[]"
"""The step of a path that goes to every item of a list."""

_LISTED_FIELDS = 12
_LISTED_DEPTH = 8


class FieldError(InputError):
    """A file, or one record, is not made of what the field was to be read from."""

    paths: Sequence[str] = ()
    """The first few fields that do hold text."""


class MissingFieldError(FieldError):
    pass


def steps_of(field: str, top_level: Container[str]) -> Sequence[str]:
    return (field,) if field in top_level else _steps(field)


@cache
def _steps(field: str) -> Sequence[str]:
    return [step for step in re.split(r"\.|(\[\])", field) if step] or [field]


def texts_of(record: object, field: str, place: str) -> list[str]:
    if not isinstance(record, dict):
        raise FieldError(f"{place} is not a JSON object, as a record must be")
    if isinstance(text := record.get(field), str):
        return [text]
    values = follow([record], steps_of(field, record))
    if values is None:
        raise missing(place, field, paths_in(record))
    if not all(isinstance(value, str | None) for value in values):
        raise not_text(place, field, "", paths_in(record))
    return [str(value or "") for value in values]


def follow(values: list[object], steps: Sequence[str]) -> list[object] | None:
    """The values at the end of a path, or None if it leads nowhere. A null list has no items.

    An item that lacks a key which others have counts as null, as it would in Parquet.
    """
    for step in steps:
        present = [value for value in values if value is not None]
        if not all(isinstance(value, list if step == EACH else dict) for value in present):
            return None
        if step == EACH:
            values = [item for value in values if isinstance(value, list) for item in value]
        elif present and not any(isinstance(value, dict) and step in value for value in present):
            return None
        else:
            values = [value.get(step) if isinstance(value, dict) else None for value in values]
    return values


def paths_in(value: object, path: str = "", depth: int = 0) -> Iterator[str]:
    """The paths that lead to a string."""
    if isinstance(value, str):
        yield path
    elif isinstance(value, dict) and depth < _LISTED_DEPTH:
        for key, inner in value.items():
            yield from paths_in(inner, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, list) and depth < _LISTED_DEPTH:
        for item in value[:_LISTED_FIELDS]:
            yield from paths_in(item, path + EACH, depth + 1)


def first_few(paths: Iterable[str]) -> list[str]:
    first = islice(dict.fromkeys(paths), _LISTED_FIELDS)
    # A key of JSON may hold a lone surrogate, which no report can.
    return [path[:80].encode(errors="replace").decode() for path in first]


def missing(place: str, field: str, paths: Iterable[str]) -> FieldError:
    return _offering(MissingFieldError, f"{place} has no field {field!r}; choose one with --field", paths)


def not_text(place: str, field: str, kind: str, paths: Iterable[str]) -> FieldError:
    what = f"{kind}, not a string" if kind else "not a string"
    return _offering(FieldError, f"{place}: field {field!r} is {what}; choose another with --field", paths)


def too_long(place: str) -> InputError:
    return InputError(f"{place} is longer than the limit of {MAX_RECORD_BYTES >> 20} MiB for a record")


def _offering(kind: type[FieldError], message: str, paths: Iterable[str]) -> FieldError:
    listed = first_few(paths)
    offer = f"it has text in {', '.join(map(repr, listed))}" if listed else "it has none that holds text"
    error = kind(f"{message} ({offer})")
    error.paths = listed
    return error
