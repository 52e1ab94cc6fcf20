"""Special tokens, from what a user gives to what the kernel takes."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from pretok_bench import tables
from pretok_bench.errors import InputError
from pretok_bench.models.chain import SpecialToken, Stage, after_token
from pretok_bench.native import _kernel

NO_TOKENS = "it lists no special tokens, so none are cut out; the model's tokenizer.json has them"

_RULES = [field.name for field in fields(SpecialToken) if field.name != "content"]


def given_tokens(tokens: Iterable[object]) -> tuple[SpecialToken, ...]:
    """Takes strings, and objects such as the AddedToken of HF tokenizers."""
    if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
        raise TypeError(f"special_tokens must be a list of strings, not {type(tokens).__name__}")
    return tuple(map(_given_token, tokens))


def _given_token(token: object) -> SpecialToken:
    content = getattr(token, "content", token)
    if not isinstance(content, str):
        raise TypeError(f"a special token must be a str, not {type(content).__name__}")
    if not content:
        raise InputError("a special token cannot be empty")
    # A str has an `lstrip` too, but that is a method.
    return SpecialToken(str(content), **{rule: getattr(token, rule, False) is True for rule in _RULES})


def new_kernel(stages: Sequence[Stage], tokens: Sequence[SpecialToken]) -> _kernel.Kernel:
    described, later = kernel_tokens(tokens), after_token(stages)
    later_tables = tables.compiled_tables(later) if tokens and later != tuple(stages) else b""
    return _kernel.Kernel(tables.compiled_tables(stages), _kernel.ISAS[0], described, later_tables)


def kernel_tokens(tokens: Sequence[SpecialToken]) -> tuple[Any, ...] | None:
    """The sorted tokens of each pass, then the sets of white space and of word characters."""
    try:
        # Of two with the same text the later counts, as in HF tokenizers.
        distinct = sorted({token.content.encode(): token for token in tokens if token.content}.items())
    except UnicodeEncodeError as error:
        raise InputError(f"the special token {error.object!r} has a lone surrogate") from None
    if not distinct:
        return None
    passes = (
        tuple((text, t.lstrip, t.rstrip, t.single_word) for text, t in distinct if t.normalized == is_second)
        for is_second in (False, True)
    )
    has_rules = any(token.lstrip or token.rstrip or token.single_word for token in tokens)
    return (*passes, *(_sets() if has_rules else (b"", b"")))


def _sets() -> Iterable[bytes]:
    """Rust's \\s and \\w, which HF tokenizers uses for these rules."""
    from pretok_bench.unicode import sets

    for members in (sets.union("White_Space"), sets.union(*sets.WORD)):
        yield array("I", (edge for pair in members.ranges for edge in pair)).tobytes()
