"""Splits by the libraries in which patterns are published, and texts to try them on."""

import os
import random
from itertools import pairwise

import regex
import tiktoken
from tokenizers import Regex, pre_tokenizers

from pretok_bench import corpus
from pretok_bench.checking.spans import differing_texts, mismatch_in

# The oracles are slow, so by default they see only a part of the largest inputs.
IS_FULL_RUN = bool(os.environ.get("PRETOK_BENCH_FULL_TESTS"))

# All assigned by Unicode 16, or still unassigned, so that no library's newer tables come into it.
FRAGMENTS = [
    *"aAzZsStTdDmM0179'’.,!?/-_()[]|<>$+\"\\",
    *" " * 6,
    *"\n\r\t\x0b\x00\x1c\x85\xa0\u180e\u2028\u3000\u200d\ufeff\u0378\U0010ffff",
    *"ſKǅʰéßİ\u0301\u093e²½٣Ⅷ茶々のカー한กभ।،…。，！《“▁ೱ😀𐐀𝟗\u2e43\u166d",
    *["'ll", "'RE", "'ve", "\r\n", "    ", "2026", "1234567", " the", "Word", "<|endoftext|>"],
]


def random_texts(count, seed=0, most_fragments=24):
    generator = random.Random(seed)
    return [
        "".join(generator.choices(FRAGMENTS, k=generator.randint(1, most_fragments))) for _ in range(count)
    ]


def corpus_texts(shared, characters):
    paths = sorted((shared / "corpora").glob("*.txt"))
    return [path.read_bytes().decode()[: None if IS_FULL_RUN else characters] for path in paths]


def fixture_texts(characters):
    texts = [text.decode() for source in corpus.fixtures() for text in source.texts()]
    return [text[: None if IS_FULL_RUN else characters] for text in texts]


def byte_spans(text, character_spans):
    """Converts ascending character offsets to UTF-8 offsets."""
    spans, position, offset = [], 0, 0
    for start, end in character_spans:
        first = offset + len(text[position:start].encode())
        position, offset = end, first + len(text[start:end].encode())
        spans.append([first, offset])
    return spans


def tokenizers_spans(pre_tokenizer, text):
    """Without the pieces that are only a prefix, which have the place of the character after it."""
    pieces = pre_tokenizer.pre_tokenize_str(text)
    meant = {"Ġ": " Ġ", "▁": " ▁"}
    return byte_spans(
        text, [span for piece, span in pieces if piece not in meant or text[span[0]] in meant[piece]]
    )


def plain_stage(stage):
    return vars(stage) | {"behavior": stage.behavior.value}


def oniguruma_chain(stages):
    return pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(stage["regex"]), stage["behavior"], stage["invert"]) for stage in stages]
    )


def python_regex_spans(pattern, text):
    return byte_spans(text, [match.span() for match in regex.finditer(pattern, text)])


def fancy_regex_pieces(pattern, texts, expected):
    """The matches that tiktoken's fancy-regex finds, or else something that differs from `expected`.

    tiktoken shows only tokens. Each expected piece is made a token, and so is each pair of neighbours:
    a cut that it adds then shows as a cut, and one that it lacks as a merge.
    """
    tokens = {bytes([byte]) for byte in range(256)}
    for pieces in expected:
        tokens.update(pieces, (left + right for left, right in pairwise(pieces)))
    ranks = {token: rank for rank, token in enumerate(sorted(tokens))}
    encoding = tiktoken.Encoding("pieces", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return [encoding.decode_tokens_bytes(encoding.encode_ordinary(text)) for text in texts]


def first_mismatch(batch, expected, actual):
    index = next(differing_texts(batch, expected, actual), None)
    return None if index is None else mismatch_in(batch, expected, actual, index)
