"""The special tokens of a tokenizer.json and of a pattern file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import SpecialToken
from pretok_bench.models.formats.reading import refuse_unknown_keys, typed

MAX_MADE_TOKENS = 100_000

_FLAGS = ("lstrip", "rstrip", "single_word", "normalized")
_NUMBER = "{}"


def distinct(tokens: Iterable[SpecialToken]) -> tuple[SpecialToken, ...]:
    """As in HF tokenizers, an empty token is ignored, and a repeated one has the flags that came last."""
    return tuple({token.content: token for token in tokens if token.content}.values())


def within_limit(count: int) -> int:
    """For tokens that a file only numbers, and which its size therefore does not bound."""
    if count > MAX_MADE_TOKENS:
        raise ModelError(f"it numbers {count:,} special tokens, and the limit is {MAX_MADE_TOKENS:,}")
    return count


def from_added_tokens(entries: Any) -> tuple[SpecialToken, ...]:
    """All of them: tokenizers cuts out those that are not marked `special` too."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ModelError("it must be a list of objects")
    return distinct(_token(entry, typed(entry, "content", str)) for entry in entries)


def from_pattern_file(entries: Any) -> tuple[SpecialToken, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, str | dict) for entry in entries):
        raise ModelError("'special_tokens' must be a list of strings and tables")
    return distinct(_listed_tokens(entries))


def _listed_tokens(entries: Iterable[str | Mapping[str, Any]]) -> Iterator[SpecialToken]:
    count = 0
    for entry in entries:
        table = {"content": entry} if isinstance(entry, str) else entry
        refuse_unknown_keys(table, ("content", "numbers", *_FLAGS), " in a special token")
        content = typed(table, "content", str)
        if not content:
            raise ModelError("a special token is empty")
        match table.get("numbers"):
            case None:
                yield _token(table, content)
            case [int(first), int(last)] if first <= last and _NUMBER in content:
                count = within_limit(count + last - first + 1)
                yield from (_token(table, content.replace(_NUMBER, str(n))) for n in range(first, last + 1))
            case _:
                raise ModelError(f"'numbers' must be [first, last], with {_NUMBER} in 'content' for each")


def _token(table: Mapping[str, Any], content: str) -> SpecialToken:
    return SpecialToken(content, **{flag: typed(table, flag, bool, False) for flag in _FLAGS})
