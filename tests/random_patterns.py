"""Seeded random regexes in each dialect, and short texts on which they part ways."""

from pretok_bench.syntax import Dialect

# Every character here has the same properties in Unicode 16 and 17.
RARE_CHARACTERS = (
    "AB2sSſkKKßéÉiIİı_-'.,&]\r\t\x0b\x85\xa0\u180e\u2028\u3000\u0301\u200d²٣ⅷǅ中、あяЯ€😀𐐀𐐨𝟗\ufeff"
)

LITERALS = [*"aaaabbb  11AskKiéſ中_'-", r"\n", r"\n", r"\r", r"\t", r"\.", r"\x61", r"\u00e9"]
CLASS_ESCAPES = [r"\s", r"\S", r"\d", r"\D", r"\w", r"\W", r"\p{L}", r"\P{L}", r"\p{N}", r"\p{Lu}", r"\p{Ll}"]
CLASS_ESCAPES += [r"\p{M}", r"\p{P}", r"\p{Han}", r"\p{^Latin}", r"\h"]
CLASS_ITEMS = [
    *"ab1 Aské中_",
    "a-c",
    "A-Z",
    "0-9",
    "à-ÿ",
    r"\n",
    r"\r",
    r"\-",
    r"\]",
    "[:alpha:]",
    "[:^digit:]",
]
ANCHORS = ["^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B"]
QUANTIFIERS = [*"??**+++", "{2}", "{1}", "{1,2}", "{0,2}", "{2,}", "{,2}", "{2,3}"]
_LONGER_TOKENS = r"""
    [^ [^ && -- a-z {2} {1,2} {,2} (?: (?= (?! (?<= (?<! (?> (?<n> (?i) (?U) (?iu) (?x) (?s) (?m) (?i: (a)
    \1 \k<n> \0 \07 \12 \cA \Q \E \- \/ \_ \] \& \# \b \B \A \z \Z \G \R \N \h \H \v \V \s \S \w \W \d \e \a
    \y \x41 \x4 \x{41} \u0041 \u{41} \o{101} \uD83D\uDE00 \pL \p{L} \P{Lu} \p{Ll} \p{Lower} \p{IsLatin}
    \p{Latin} \p{sc=Latn} \p{Alpha} \p{Punct} \P{ASCII} \p{L&} \p{Xwd} \p{Cn} \p{C} [:alpha:] [:^punct:]
    [:upper:]
"""
SOUP = [*"aabsS1 -^$.|()[]]{},&*+?#_éßı😀", *_LONGER_TOKENS.split()]
FLAGS = {
    Dialect.ONIGURUMA: ["i", "i", "m", "-i", "W"],
    Dialect.FANCY_REGEX: ["i", "i", "m", "s", "-i", "U"],
    Dialect.PYTHON_REGEX: ["i", "i", "m", "s", "-i"],
    Dialect.JAVASCRIPT: [""],
    Dialect.JAVA: ["i", "iu", "m", "s", "-i", "U", "-U", "d", "md"],
    Dialect.PCRE2: ["i", "i", "m", "s", "-i", "U"],
}
# What a dialect writes in place of the pieces above that it lacks.
SPELLINGS = {
    Dialect.JAVASCRIPT: {
        r"\p{Han}": r"\p{sc=Han}",
        r"\p{^Latin}": r"\P{Script_Extensions=Latn}",
        r"\h": r"\u{1F600}",
        "[:alpha:]": r"\p{Alpha}",
        "[:^digit:]": r"\P{Ll}",
        r"\A": "^",
        r"\z": "$",
        r"\Z": "(?=\\n?$)",
        r"\G": "[^]",
        r"\R": "[]",
        "(?#note)": r"\cJ",
        "(?)": "𐐀",
        "(?>": "(?:",
        "{,2}": "{0,1}",
    },
    Dialect.JAVA: {
        r"\p{Han}": r"\p{IsHan}",
        r"\p{^Latin}": r"\P{sc=Latin}",
        "[:alpha:]": r"\p{Alpha}",
        "[:^digit:]": r"\P{Lower}",
        "(?#note)": "𐐀",
        "{,2}": "{0,1}",
    },
    Dialect.PCRE2: {r"\u00e9": r"\x{e9}"},
}


def random_regex(rng, dialect=Dialect.ONIGURUMA, depth=2):
    """Nearly always valid in the dialect. `syntax.meaning` refuses some, so callers skip those."""
    if dialect in SPELLINGS:
        return _random_port(rng, dialect, depth)
    version_1 = dialect == Dialect.PYTHON_REGEX and rng.random() < 0.2
    nested_classes = version_1 or dialect != Dialect.PYTHON_REGEX
    return "(?V1)" * version_1 + _Generator(rng, dialect, nested_classes).choice(depth)


def _random_port(rng, dialect, depth):
    flags = (
        rng.choice(["", "", "u", "iu", "mu", "su", "v", "g", "i"]) if dialect == Dialect.JAVASCRIPT else ""
    )
    generator = _Generator(rng, dialect, nested_classes=dialect == Dialect.JAVA or flags == "v")
    regex = generator.choice(depth)
    for piece, spelling in SPELLINGS[dialect].items():
        regex = regex.replace(piece, spelling)
    if flags:
        return f"/{regex or '(?:)'}/{flags}"
    return "(?U)" * (dialect == Dialect.JAVA and rng.random() < 0.6) + regex


def random_soup(rng, dialect):
    """Often malformed, and full of the rare syntax that `random_regex` leaves out."""
    regex = "".join(rng.choices(SOUP, k=rng.randint(1, 6)))
    if rng.random() < 0.4:
        regex = f"[{regex}]{rng.choice(['', '+'])}"
    if dialect == Dialect.JAVASCRIPT:
        return f"/(?:){regex}/{rng.choice(['u', 'iu', 'v', 'g', 'i'])}"
    return rng.choice(["", "", "(?i)", "(?x)"]) + regex


def random_text(rng, longest=10):
    """Mostly the regexes' own letters, in runs, so that matches are common."""
    alphabet = [*rng.sample("aaabb 1\n", 4), *rng.sample(RARE_CHARACTERS, rng.randrange(4))]
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


class _Generator:
    def __init__(self, rng, dialect, nested_classes):
        self.rng = rng
        self.flags = FLAGS[dialect]
        self.nested_classes = nested_classes
        self.possessive = "" if dialect == Dialect.JAVASCRIPT else "+"

    def choice(self, depth):
        return "|".join(self.sequence(depth) for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3])))

    def sequence(self, depth):
        length = self.rng.choices([0, 1, 2, 3], [1, 14, 10, 4])[0]
        return "".join(self.piece(depth) for _ in range(length))

    def piece(self, depth):
        rng = self.rng
        roll = rng.random()
        if roll < 0.07:
            return rng.choice(ANCHORS)
        if roll < 0.08:
            return rng.choice([r"\G", r"\R", "(?#note)"])
        if roll < 0.10:
            return f"(?{rng.choice(self.flags)})"
        if roll < 0.14:
            return f"(?<{rng.choice('=!')}{'|'.join(self.character() for _ in range(rng.choice([1, 1, 2])))})"
        if roll < 0.21 and depth:
            return f"(?{rng.choice('=!')}{self.choice(depth - 1)})"
        if roll < 0.42 and depth:
            opening = rng.choice(["(", "(?:", "(?:", "(?>", f"(?{rng.choice(self.flags)}:"])
            return f"{opening}{self.choice(depth - 1)}){self.quantifier()}"
        return self.character() + self.quantifier()

    def quantifier(self):
        if self.rng.random() < 0.55:
            return ""
        return self.rng.choice(QUANTIFIERS) + self.rng.choice(["", "", "", "?", self.possessive])

    def character(self):
        roll = self.rng.random()
        if roll < 0.55:
            return self.rng.choice(LITERALS)
        if roll < 0.80:
            return self.rng.choice([".", ".", *CLASS_ESCAPES])
        return self.bracket(nested=self.nested_classes)

    def bracket(self, nested):
        rng = self.rng
        items = rng.choices(CLASS_ITEMS + CLASS_ESCAPES, k=rng.randint(1, 3))
        if nested and rng.random() < 0.3:
            items.append(rng.choice(["", "&&"]) + self.bracket(nested=False))
        return f"[{rng.choice(['', '', '^'])}{''.join(items)}]"
