"""The matches that each real engine finds, and those that a tree prescribes, in one form.

Each function takes a regex and texts, and gives each text's matched strings. All go from match to match as
the Rust crates do, so that only the reading of the regex is compared.
"""

from importlib.util import find_spec

import pcre2
import regex
import tiktoken
import tokenizers

from pretok_bench.syntax import Dialect, tree


def _iterate(search, text):
    matches, start, last_end = [], 0, None
    while start <= len(text) and (span := search(text, start)):
        if span[0] == span[1] == last_end:
            start += 1
            continue
        matches.append(text[span[0] : span[1]])
        start = last_end = span[1]
    return matches


def _searching(compile_pattern):
    def matches(pattern, texts):
        compiled = compile_pattern(pattern)

        def search(text, start):
            found = compiled.search(text, start)
            return found and found.span()

        return [_iterate(search, text) for text in texts]

    return matches


def compile_pcre2(pattern):
    r"""The binding's own compile() turns on PCRE2_ALT_BSUX, which takes `\x{...}` away."""
    alt_bsux = 0x2
    code = pcre2._cy.compile(pattern, 0, alt_bsux)
    pcre2._cy.jit_compile(code)
    return pcre2.Pattern(code, pattern, pcre2.NOFLAG, True, None)


def fancy_matches(pattern, texts):
    """tiktoken shows only tokens, so every substring, even the empty one, is made a token."""
    substrings = {text[i:j].encode() for text in texts for j in range(len(text) + 1) for i in range(j + 1)}
    ranks = {token: rank for rank, token in enumerate(substrings)}
    encoding = tiktoken.Encoding("matches", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return [[encoding.decode([token]) for token in encoding.encode_ordinary(text)] for text in texts]


def tokenizers_matches(pattern, texts):
    """Only the non-empty matches show."""
    split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "removed", invert=True)
    return [[piece for piece, _ in split.pre_tokenize_str(text)] for text in texts]


ENGINES = {
    "pcre2": _searching(compile_pcre2),
    "regex": _searching(regex.compile),
    "fancy": fancy_matches,
}
# It has no wheel for some platforms. There, tokenizers still checks how we read the dialect.
if find_spec("onigurumacffi"):
    import onigurumacffi

    ENGINES["onig"] = _searching(onigurumacffi.compile)
DIALECT_ENGINES = {
    Dialect.ONIGURUMA: tokenizers_matches,
    Dialect.FANCY_REGEX: fancy_matches,
    Dialect.PYTHON_REGEX: ENGINES["regex"],
}


def visible(dialect, matches):
    """What the dialect's own engine would show of these matches."""
    if dialect == Dialect.ONIGURUMA:
        return [[match for match in found if match] for found in matches]
    return matches


def tree_matches(root, texts):
    def search(text, origin):
        for start in range(origin, len(text) + 1):
            for end in _ends(root, text, start, origin):
                return start, end
        return None

    return [_iterate(search, text) for text in texts]


def _ends(node, text, at, origin):
    """Where a match of the node from `at` can end, by priority: plain backtracking."""

    def then(first, rest):
        for middle in dict.fromkeys(_ends(first, text, at, origin)):
            yield from rest(middle)

    match node:
        case tree.Chars(members):
            return [at + 1] if at < len(text) and ord(text[at]) in members else []
        case tree.Concat(()):
            return [at]
        case tree.Concat((first, *rest)):
            return then(first, lambda middle: _ends(tree.Concat(tuple(rest)), text, middle, origin))
        case tree.Alternation(branches):
            return (end for branch in branches for end in _ends(branch, text, at, origin))
        case tree.Repeat(_, _, 0):
            return [at]
        case tree.Repeat(body, least, most, lazy):
            rest = tree.Repeat(body, max(least - 1, 0), most and most - 1, lazy)
            loops = most is None and least <= 1
            more = then(body, lambda end: [at] if loops and end == at else _ends(rest, text, end, origin))
            return more if least else [at, *more] if lazy else [*more, at]
        case tree.Atomic(body):
            return list(_ends(body, text, at, origin))[:1]
        case tree.Lookahead(body, negated):
            return [at] * (bool(list(_ends(body, text, at, origin))) != negated)
        case tree.Lookbehind(members, negated):
            return [at] * ((at > 0 and ord(text[at - 1]) in members) != negated)
        case tree.SearchStart():
            return [at] * (at == origin)
