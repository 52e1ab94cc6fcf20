"""Feeds the regex parsers arbitrary text: any exception but the package's own is a fault.

pip install atheris
python tests/fuzz/fuzz_syntax.py -max_total_time=120 -max_len=64
"""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["pretok_bench.syntax"], exclude=["pretok_bench.unicode.charset"]):
    from pretok_bench.errors import PatternError, UnsupportedError
    from pretok_bench.syntax import Dialect, infer_dialect, meaning, translate

TARGETS = ["onig", "pcre2", "regex", "fancy"]
# Bytes beyond ASCII stand for whole tokens, which byte mutations would rarely hit upon.
TOKEN_LINES = [
    "(?: (?> (?= (?! (?<= (?<! (?<n> (?P<n> (?P=n) (?# (?i) (?x) (?m) (?a) (?V1) (?i: (?-i: (?U) (?W)",
    r"\p{ \P{^ \p{L} \p{Han} \p{scx=Han} \p{sc= \x{ \x41 \u00e9 \U000 \o{ \N{ \k<n> \g<1> \1 \b{ \G \R",
    "[^ [: :] [:alpha:] && -- ~~ || {2} {1,3} {,2} {2,} {65535} ++ *? ß ſ İ 中 😀 ٣ \ud800",
]
TOKENS = " ".join(TOKEN_LINES).split()


def read_every_way(data):
    regex = "".join(chr(byte) if byte < 0x80 else TOKENS[byte % len(TOKENS)] for byte in data)
    with contextlib.suppress(PatternError):
        infer_dialect([regex])
    for dialect in Dialect:
        with contextlib.suppress(PatternError, UnsupportedError):
            meaning(regex, dialect)
        with contextlib.suppress(PatternError, UnsupportedError):
            translate(regex, dialect, TARGETS[len(data) % len(TARGETS)])


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_every_way)
    atheris.Fuzz()
