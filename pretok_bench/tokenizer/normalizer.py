"""A model's normalizer. The tokenizers library runs it, and we decide when and on which parts of a text."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from io import BytesIO
from typing import Any

from pretok_bench.errors import ModelError, describe, needing
from pretok_bench.models.formats import normalizers
from pretok_bench.models.formats.normalizers import FORMS, Step, literal_replacement

_ASCII = bytes(range(128))
# No normal form joins these to a neighbour, or moves a mark across them.
_INERT = (" ", "\n", "▁")
_BY_CHARACTER = (*FORMS, "Lowercase", "StripAccents")
_LINE_FEED_TO_SPACE = ("BertNormalizer", "Nmt")
_MIN_BYTES_FOR_NUMPY = 4096


class Normalizer:
    """Takes valid UTF-8. With no steps, it changes nothing."""

    def __init__(self, steps: Sequence[str] | None) -> None:
        self._json = tuple(steps or ())
        self.steps: list[Step] = [json.loads(step) for step in self._json]
        self.separators = bytes(byte for byte in b" \n" if self._separates(chr(byte)))
        """A text may be cut before and after each of these, and its parts normalized separately."""

    def __bool__(self) -> bool:
        return bool(self.steps)

    def __call__(self, data: bytes) -> bytes:
        if self.surely_keeps(data):
            return data
        run = _library_call(self._json)
        if b"\n" not in self.separators or b"\n" not in data:
            return run(data)
        return b"".join(line if self.surely_keeps(line) else run(line) for line in BytesIO(data))

    def of_str(self, text: str) -> str:
        return self(text.encode()).decode()

    def parts(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """One text, normalized. What has no separator in it is held until one comes."""
        if not self:
            yield from blocks
            return
        held: list[bytes] = []
        for block in blocks:
            if cut := 1 + max(map(block.rfind, self.separators), default=-1):
                yield self(b"".join([*held, memoryview(block)[:cut]]))
                held.clear()
            held.append(block[cut:])
        yield self(b"".join(held))

    def surely_keeps(self, data: bytes) -> bool:
        """A cheap test that it changes neither this text nor any part of it."""
        return not data or all(_surely_keeps(step, data) for step in self.steps)

    def may_move_start(self) -> bool:
        """tokenizers 0.23 adds a `first` prefix only if the text's first character is still there."""
        for step in self.steps:
            old, new = literal_replacement(step) or ("", "")
            if step["type"] not in (*FORMS, "Lowercase") and not (len(old) == 1 and new):
                return True
        return False

    def _separates(self, character: str) -> bool:
        for step in self.steps:
            if replacement := literal_replacement(step):
                old, new = replacement
                if character in old:
                    if character != old or new not in _INERT:
                        return False
                    character = new
            elif step["type"] in _LINE_FEED_TO_SPACE and character != "▁":
                character = " "
            elif step["type"] not in _BY_CHARACTER:
                return False
        return True


def _surely_keeps(step: Step, data: bytes) -> bool:
    if replacement := literal_replacement(step):
        return replacement[0].encode(errors="surrogatepass") not in data
    if step["type"] in FORMS:
        return data.isascii() or _is_in_form(step["type"], data)
    return step["type"] in _BY_CHARACTER and data.isascii() and data == data.lower()


def _is_in_form(form: Any, data: bytes) -> bool:
    if len(data) >= _MIN_BYTES_FOR_NUMPY:
        import numpy as np  # Start-up cost: `load` and short texts do without it.

        # An ASCII character matters only before another, to which it may be joined.
        codes = np.frombuffer(data, np.uint8)
        matters = codes >= len(_ASCII)
        matters[:-1] |= matters[1:]
        data = codes[matters].tobytes()
    if not unicodedata.is_normalized(form, data.decode()):
        return False
    # Normal forms are stable, so Python's Unicode speaks for any version, but only of what it has assigned.
    rest = data.translate(None, _ASCII).decode()
    return rest.isprintable() or "Cn" not in map(unicodedata.category, set(rest))


@cache
def _library_call(steps: tuple[str, ...]) -> Callable[[bytes], bytes]:
    names = normalizers.describe(steps)
    with needing(f"the model's normalizer ({names})", "tokenizers"):
        import tokenizers  # An optional dependency.
    from pretok_bench.tokenizer import byte_level  # Start-up cost: it brings in the compiler.

    # Version 1.0 runs a normalizer only inside a tokenizer. The ids of this one are the text's bytes.
    document = {
        "version": "1.0",
        "normalizer": {"type": "Sequence", "normalizers": [json.loads(step) for step in steps]},
        "pre_tokenizer": byte_level.byte_level_step(use_regex=False),
        "model": {
            "type": "BPE",
            "vocab": {byte_level.spelled(bytes([byte])): byte for byte in range(256)},
            "merges": [],
        },
    }
    try:
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(document))
        if hasattr(tokenizer, "compile"):
            encode = tokenizer.compile().encode
            return lambda data: bytes(encode(data.decode()).ids)
    except BaseException as error:  # It raises a bare Exception, or a panic, which is not even that.
        if isinstance(error, KeyboardInterrupt):
            raise
        raise ModelError(f"tokenizers cannot load the normalizer ({names}): {describe(error)}") from None
    normalize = tokenizer.normalizer.normalize_str
    return lambda data: normalize(data.decode()).encode()
