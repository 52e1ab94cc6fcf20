"""Parts of a tokenizer.json, random tokenizers made of them, and what `tokenizers` makes of those."""

import json
import random
from itertools import groupby

import tokenizers
from split_oracles import FRAGMENTS, byte_spans, tokenizers_spans

from pretok_bench.models import builtins
from pretok_bench.models.formats.tokenizer_json import parse_json_model
from pretok_bench.tokenizer.byte_level import unspelled

NFC, NFD, NFKC, LOWERCASE = ({"type": kind} for kind in ("NFC", "NFD", "NFKC", "Lowercase"))
STRIP = {"type": "Strip", "strip_left": True, "strip_right": True}
BERT = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True}
PREPEND = {"type": "Prepend", "prepend": "▁"}
DIGITS = {"type": "Digits", "individual_digits": True}
BEHAVIORS = ["Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
# These treat a space and ▁ alike, so they may follow Metaspace.
REGEXES = [
    r"[ ▁]?\p{L}+",
    r"(?m).{1,3}",
    r"\A[ ▁]\d",
    r"[ ▁]+(?!\p{L})",
    r"'s|[ ▁]'",
    r"(?<![ ▁])\p{L}",
    "[ ▁]",
]
CHANGED = [
    "e\u0301",
    "a\u0323\u0307",
    "\u09c7\u09be",
    "\u09df",
    "\u1100\u1161",
    "ﬁ",
    "＜s＞",
    "\u212b",
    "'tis",
    "  ",
]


def replace(old, new, kind="String"):
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def normalizers(*steps):
    return {"type": "Sequence", "normalizers": list(steps)}


def sequence(*steps):
    return {"type": "Sequence", "pretokenizers": list(steps)}


def split(regex, behavior="Isolated", invert=False):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}


def byte_level(prefix=False, regex=True):
    return {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": False, "use_regex": regex}


def metaspace(scheme="always", splits=True):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}


def added(content, **flags):
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    return {"content": content} | plain | flags


def document(normalizer=None, pre_tokenizer=None, tokens=()):
    """Its model spells out each piece byte by byte."""
    vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [{"id": 256 + number} | token for number, token in enumerate(tokens)],
            "normalizer": normalizer,
            "pre_tokenizer": pre_tokenizer,
            "model": {"type": "BPE", "vocab": vocabulary, "merges": [], "byte_fallback": True},
        }
    )


def model_of(text):
    return parse_json_model(text, "made")[0]


SPACES = replace(" ", "▁")
NORMALIZERS = [
    *(None, NFC, NFKC, LOWERCASE, BERT, SPACES, replace("''", '"'), replace(" {2,}", " ", "Regex")),
    *(
        normalizers(NFD, {"type": "StripAccents"}),
        normalizers(replace(" ", ""), NFC),
        normalizers(NFC, STRIP),
    ),
]


def random_tokenizer(seed):
    """A normalizer and a pre-tokenizer, of which one has a prefix."""
    rng = random.Random(seed)

    def splits(least):
        count = rng.randint(least, 2)
        return [split(rng.choice(REGEXES), rng.choice(BEHAVIORS), rng.random() < 0.2) for _ in range(count)]

    normalizer, before = rng.choice(NORMALIZERS), splits(0)
    match seed % 4:
        case 0:
            return normalizer, sequence(*before, byte_level(prefix=True))
        case 1:
            return normalizer, sequence(*before, metaspace("always", rng.random() < 0.3), *splits(1))
        case 2:
            # tokenizers takes "first" from offsets in the text as given, which a deletion at its start moves.
            return rng.choice([None, NFC, SPACES]), sequence(*before, metaspace("first", False), *splits(1))
    steps = [*filter(None, [normalizer]), PREPEND, *rng.choice([[], [SPACES]])]
    return normalizers(*steps), sequence(*before, rng.choice([split(builtins.BYTE_LEVEL.regex), *splits(1)]))


def texts_to_normalize(count, seed=0, more=()):
    rng = random.Random(seed)
    fragments = [*FRAGMENTS, *CHANGED * 3, *more]
    return ["".join(rng.choices(fragments, k=rng.randint(1, 16))) for _ in range(count)]


def expected_split(tokenizer, text, prepended=""):
    """The normalized text and its spans, both without what a Prepend has put before it."""
    normalized = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
    if tokenizer.pre_tokenizer is not None:
        spans = tokenizers_spans(tokenizer.pre_tokenizer, normalized)
    else:
        spans = byte_spans(normalized, [(0, len(normalized))] if normalized else [])
    size = len(prepended.encode())
    return normalized.removeprefix(prepended), [[max(a - size, 0), b - size] for a, b in spans if b > size]


def prepended_by(model):
    return model.prefix.text if model.prefix and model.prefix.from_normalizer else ""


def encoded_pieces(text_of_tokenizer, texts):
    """The pieces that the model gets in a real `encode`, added tokens included."""
    tokenizer = tokenizers.Tokenizer.from_str(text_of_tokenizer)
    for text in texts:
        encoding, pieces = tokenizer.encode(text), []
        for _, group in groupby(
            zip(encoding.word_ids, encoding.ids, encoding.tokens, strict=True), lambda t: t[0]
        ):
            _, ids, tokens = zip(*group, strict=True)
            piece = tokens[0] if ids[0] > 255 else bytes(ids).decode()
            is_mapped = ids[0] < 256 and "ByteLevel" in text_of_tokenizer
            pieces.append(unspelled(piece).decode() if is_mapped else piece)
        yield pieces


def bare(pieces):
    """As far as they do not depend on whether a prefix is shown."""
    return [kept for piece in pieces if (kept := piece.replace("▁", " ").lstrip(" "))]
