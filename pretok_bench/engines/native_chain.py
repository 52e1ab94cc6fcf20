"""The context of the C match loops: the chain of native/chain.h."""

import ctypes
from collections.abc import Callable, Sequence
from itertools import product

from pretok_bench.engines.protocol import Context
from pretok_bench.models.chain import Behavior, Prefix, Stage
from pretok_bench.native import _loops

_CHAIN_ERRORS = {
    _loops.CHAIN_ERROR_BACKWARD_MATCH: (
        r"a match starts before the one before it ends, as \K inside a lookaround can make it"
    ),
    _loops.PRETOK_ERROR_TOO_LONG: "the text is too long for this library",
}


class _CPrefix(ctypes.Structure):
    _fields_ = (
        ("text", ctypes.c_char_p),
        ("unless", ctypes.c_char_p),
        ("text_len", ctypes.c_size_t),
        ("unless_len", ctypes.c_size_t),
        ("first_only", ctypes.c_bool),
    )


class _CStage(ctypes.Structure):
    _fields_ = (
        ("matcher", ctypes.c_void_p),
        ("is_prefix", ctypes.c_bool),
        ("cuts", ctypes.c_uint8),
        ("drops_delimiters", ctypes.c_bool),
        ("invert", ctypes.c_bool),
        ("retries_after_empty_match", ctypes.c_bool),
    )


def chain_contexts(stages: Sequence[Stage], new_matcher: Callable[[str], Context]) -> Callable[[], Context]:
    """A maker of contexts. The first is made at once, so that a regex is refused when it is compiled."""

    def build() -> Context:
        links, owned = [], []
        for stage in stages:
            if stage.prefix:
                owned.append(_prefix_context(stage.prefix))
                links.append(_CStage(owned[-1].address, is_prefix=True))
            owned.append(new_matcher(stage.regex))
            links.append(_lay_out(stage, owned[-1]))
        chain = (_CStage * (len(links) + 1))(*links)
        return Context(ctypes.addressof(chain), owner=(chain, owned))

    spare = [build()]
    return lambda: spare.pop() if spare else build()


def chain_errors(library_codes: Sequence[int], message: Callable[[int], str]) -> dict[int, str]:
    return _CHAIN_ERRORS | {code - _loops.LIBRARY_ERROR_SHIFT: message(code) for code in library_codes}


def _prefix_context(prefix: Prefix) -> Context:
    text, unless = prefix.text.encode(), prefix.unless.encode()
    laid_out = _CPrefix(text, unless, len(text), len(unless), prefix.first_only)
    return Context(ctypes.addressof(laid_out), owner=laid_out)


def _lay_out(stage: Stage, matcher: Context) -> _CStage:
    neighbours = product((False, True), repeat=2)
    cuts = sum(stage.behavior.cuts_between(left, right) << 2 * left + right for left, right in neighbours)
    drops = stage.behavior is Behavior.REMOVED
    return _CStage(matcher.address, False, cuts, drops, stage.invert, stage.dialect.retries_after_empty_match)
