"""The built-in pre-tokenizers of HF tokenizers 0.23, as stages that agree with them on every code point.

Each takes its characters from a different Rust library, and so from a different version of Unicode.
"""

from dataclasses import replace

from pretok_bench.models.chain import Behavior, Model, Prefix, Stage
from pretok_bench.syntax.dialect import Dialect

# Rust's char::is_numeric, which follows Unicode 17.
_NUMERIC = r"[\p{N}\x{11DE0}-\x{11DE9}\x{16FF4}-\x{16FF6}]"

# The \w of Rust's regex crate. Oniguruma's own has superscripts and fractions, and lacks the joiners.
_WORD_MEMBERS = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D}"

# The unicode_categories crate follows Unicode 8, in which U+166D and U+111C9 were still punctuation.
_PUNCTUATION_SINCE_UNICODE_9 = (
    r"\x{61D}\x{9FD}\x{A76}\x{C77}\x{C84}\x{1B4E}\x{1B4F}\x{1B7D}-\x{1B7F}\x{2E43}-\x{2E5D}\x{10D6E}\x{10EAD}"
    r"\x{10F55}-\x{10F89}\x{113D4}-\x{1145D}\x{11660}-\x{116B9}\x{1183B}-\x{11FFF}\x{12FF1}\x{12FF2}"
    r"\x{16D6D}-\x{16FE2}\x{1E5FF}-\x{1E95F}"
)
_PUNCTUATION = rf"[[\p{{P}}&&[^{_PUNCTUATION_SINCE_UNICODE_9}]]!-/:-@\[-`{{-~\x{{166D}}\x{{111C9}}]"

BYTE_LEVEL = Stage(
    r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+", Dialect.ONIGURUMA
)
WHITESPACE = Stage(
    rf"[{_WORD_MEMBERS}]+|[^{_WORD_MEMBERS}\s]+", Dialect.ONIGURUMA, Behavior.REMOVED, invert=True
)
WHITESPACE_SPLIT = Stage(r"\s+", Dialect.ONIGURUMA, Behavior.REMOVED)


def digits(*, individual: bool) -> Stage:
    return Stage(_NUMERIC if individual else f"{_NUMERIC}+", Dialect.ONIGURUMA)


def punctuation(behavior: Behavior) -> Stage:
    return Stage(_PUNCTUATION, Dialect.ONIGURUMA, behavior)


def fixed_length(length: int) -> Stage:
    return Stage(rf"[\s\S]{{1,{length}}}", Dialect.ONIGURUMA)


def metaspace(replacement: str) -> Stage:
    """A piece starts at each replacement character, whether it stands for a space or was in the text."""
    return Stage(rf"[ \x{{{ord(replacement):X}}}]", Dialect.ONIGURUMA, Behavior.MERGED_WITH_NEXT)


def with_prefix(model: Model, prefix: Prefix, place: int) -> Model:
    """`place` is the number of stages that come before the prefix."""
    earlier, later = model.stages[:place], model.stages[place:]
    # Metaspace starts a piece wherever it would add none, so its prefix may as well come after it.
    if not later or (prefix.unless == " " + prefix.text and later == (metaspace(prefix.text[0]),)):
        return replace(model, piece_prefix=prefix)
    return replace(model, stages=(*earlier, replace(later[0], prefix=prefix), *later[1:]))
