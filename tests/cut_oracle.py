"""Random whole tokenizers, and whether `tokenizers` minds a cut."""

import random
from itertools import groupby, pairwise

import tokenizers
import whole_tokenizers as whole
from random_patterns import random_regex
from split_oracles import FRAGMENTS
from whole_tokenizers import added, byte_level, metaspace, normalizers, replace, sequence, split

import pretok_bench
from pretok_bench import PretokError, models, syntax

STEPS = [
    *(
        whole.NFC,
        whole.NFC,
        whole.NFD,
        whole.NFKC,
        {"type": "NFKD"},
        whole.LOWERCASE,
        whole.BERT,
        whole.SPACES,
    ),
    *(whole.STRIP, whole.STRIP | {"strip_left": False}, whole.STRIP | {"strip_right": False}, whole.PREPEND),
    *({"type": "StripAccents"}, {"type": "Nmt"}, whole.BERT | {"lowercase": False, "clean_text": False}),
    *(
        replace("a b", "x"),
        replace("a", ""),
        replace(" ", "  "),
        replace("\n", " "),
        replace(" +", " ", "Regex"),
    ),
]
TOKENS = [
    "<s>",
    "<s>a",
    "s><",
    "<|a b|>",
    "ab",
    "b a",
    "a",
    "A1",
    "é",
    "  ",
    "\n",
    "\n\n",
    " b",
    "1 ",
    "茶,",
    "▁",
]
PARTS = [*FRAGMENTS, *whole.CHANGED, *"aabb11   \n\n=<\u0338\u0323\u11a8\xa8\u0958가Σ" * 2]


def catalogue_split(name):
    stages = models.load_model(name).stages
    behaviors = {behavior.lower(): behavior for behavior in whole.BEHAVIORS}
    return [
        split(syntax.translate(s.regex, s.dialect, "onig"), behaviors[s.behavior.replace("_", "")], s.invert)
        for s in stages
    ]


def random_split(rng):
    def splits(regexes):
        count = rng.choice([0, 1, 1, 2])
        return [
            split(rng.choice(regexes), rng.choice(whole.BEHAVIORS), rng.random() < 0.2) for _ in range(count)
        ]

    earlier = splits([*whole.REGEXES, r"\s+", r"\d", *(random_regex(rng) for _ in range(5))])
    scheme = rng.choice(["always", "first", "never"])
    later = [metaspace(scheme, rng.random() < 0.6), *splits(whole.REGEXES)]
    return earlier + rng.choice([[], [byte_level()], [byte_level(True, rng.random() < 0.7)], later, later])


def random_tokenizers(seeds, pre_tokenizers=None):
    """The library's tokenizer, our splitter of it, and a function that gives a text to try them on."""
    for seed in seeds:
        rng = random.Random(seed)
        flags = ("lstrip", "rstrip", "single_word", "normalized")
        contents = rng.sample(TOKENS, rng.choice([0, 1, 2, 4]))
        tokens = [added(content, **{flag: rng.random() < 0.25 for flag in flags}) for content in contents]
        steps = normalizers(*rng.sample(STEPS, rng.choice([0, 0, 1, 1, 1, 2, 3])))
        described = whole.document(steps, sequence(*(pre_tokenizers or random_split(rng))), tokens)

        def text(rng=rng, parts=(*PARTS, *contents * 12)):
            return "".join(rng.choices(rng.sample(parts, 8), k=rng.randint(1, 12)))

        try:
            splitter = pretok_bench.Splitter(whole.model_of(described))
            tokenizer = tokenizers.Tokenizer.from_str(described)
        except PretokError:
            continue
        # The library finds an empty token everywhere, even inside a character.
        if all(tokenizer.normalizer.normalize_str(t["content"]) for t in tokens if t["normalized"]):
            yield tokenizer, splitter, text


def pieces(tokenizer, *parts):
    """The ids of each piece. They spell it out, with its prefix."""
    found = []
    for part in parts:
        encoding = tokenizer.encode(part, add_special_tokens=False)
        words = groupby(zip(encoding.word_ids, encoding.ids, strict=True), lambda pair: pair[0])
        found += [[id_ for _, id_ in word] for _, word in words]
    return found


def parts_of(text, cuts):
    return [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)])]


def breaks(tokenizer, text, cuts):
    try:
        expected = pieces(tokenizer, text)
    except BaseException as error:
        # It panics on some tokens that begin in white space which another has taken.
        if type(error).__name__ != "PanicException":
            raise
        return False
    return pieces(tokenizer, *parts_of(text, cuts)) != expected
