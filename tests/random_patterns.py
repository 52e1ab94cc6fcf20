"""Seeded random regexes in each dialect, and short texts on which they part ways."""

from pretok_bench.syntax import Dialect

# Every character here has the same properties in Unicode 16 and 17.
RARE_CHARACTERS = "AB2sSſkKKßéÉiIİı_-'.,&]\r\t\x0b\x85\xa0\u180e\u2028\u3000\u0301\u200d²٣ⅷǅ中、あяЯ€😀"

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
FLAGS = {
    Dialect.ONIGURUMA: ["i", "i", "m", "-i", "W"],
    Dialect.FANCY_REGEX: ["i", "i", "m", "s", "-i", "U"],
    Dialect.PYTHON_REGEX: ["i", "i", "m", "s", "-i"],
}


def random_regex(rng, dialect=Dialect.ONIGURUMA, depth=2):
    """Nearly always valid in the dialect. `syntax.meaning` refuses some, so callers skip those."""
    version_1 = dialect == Dialect.PYTHON_REGEX and rng.random() < 0.2
    nested_classes = version_1 or dialect != Dialect.PYTHON_REGEX
    return "(?V1)" * version_1 + _Generator(rng, dialect, nested_classes).choice(depth)


def random_text(rng, longest=10):
    """Mostly the regexes' own letters, in runs, so that matches are common."""
    alphabet = [*rng.sample("aaabb 1\n", 4), *rng.sample(RARE_CHARACTERS, rng.randrange(4))]
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


class _Generator:
    def __init__(self, rng, dialect, nested_classes):
        self.rng = rng
        self.flags = FLAGS[dialect]
        self.nested_classes = nested_classes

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
        return self.rng.choice(QUANTIFIERS) + self.rng.choice(["", "", "", "?", "+"])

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
