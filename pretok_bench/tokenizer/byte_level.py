"""Byte-level BPE in its two forms: the ranks of tiktoken, and the merges of tokenizer.json."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Behavior, Model, Stage
from pretok_bench.tables import compiler

Document = dict[str, Any]

# ByteLevel lets visible Latin-1 characters stand for themselves, and moves the other bytes to U+0100 on.
_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_CHARACTERS = {byte: byte for byte in _VISIBLE} | {
    byte: 0x100 + index for index, byte in enumerate(sorted({*range(256)} - {*_VISIBLE}))
}
_BYTES = {chr(character): byte for byte, character in _CHARACTERS.items()}


def spelled(token: bytes) -> str:
    return token.decode("latin-1").translate(_CHARACTERS)


def unspelled(token: str) -> bytes | None:
    """None if ByteLevel writes no text that way."""
    try:
        return bytes(map(_BYTES.__getitem__, token))
    except KeyError:
        return None


def steps(component: Any) -> Iterator[Document]:
    """The members of a normalizer, pre-tokenizer or post-processor, with sequences laid flat."""
    if not isinstance(component, dict):
        return
    if component.get("type") != "Sequence":
        yield component
        return
    for members in component.values():
        for member in members if isinstance(members, list) else ():
            yield from steps(member)


def ranks_of(document: Document) -> dict[bytes, int]:
    """Raises UnsupportedError where ranks would encode differently from the document."""
    model = document["model"]
    byte_level = [step for step in steps(document.get("pre_tokenizer")) if step.get("type") == "ByteLevel"]
    has_affix = model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
    if "merges" not in model or not byte_level or has_affix:
        raise UnsupportedError("it runs only BPE with the ByteLevel pre-tokenizer")
    if any(steps(document.get("normalizer"))) or byte_level[0].get("add_prefix_space", True):
        raise UnsupportedError("it can neither normalize a text nor add a prefix space")
    added = added_tokens(document)
    try:
        vocabulary = model["vocab"]
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"])
        merged = [vocabulary[left + right] for left, right in pairs]
        if any(earlier > later for earlier, later in pairwise(merged)):
            raise UnsupportedError("it merges in the order of the ids, and this vocabulary does not")
        return {
            data: number
            for token, number in vocabulary.items()
            if token not in added and (data := unspelled(token))
        }
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise UnsupportedError("the merges do not fit the vocabulary") from error


def added_tokens(document: Document) -> dict[str, int]:
    return {token["content"]: token["id"] for token in document.get("added_tokens") or ()}


def tiktoken_file(ranks: Mapping[bytes, int]) -> bytes:
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())


def merges_of(ranks: Mapping[str, int]) -> list[tuple[str, str]]:
    """Ranks merge any two neighbours that make a token, so every way to halve a token is a merge."""
    merges = []
    for token in sorted(ranks, key=ranks.__getitem__):
        cuts = [cut for cut in range(1, len(token)) if token[:cut] in ranks and token[cut:] in ranks]
        merges += sorted(((token[:cut], token[cut:]) for cut in cuts), key=lambda pair: ranks[pair[0]])
    return merges


def document_of(ranks: Mapping[bytes, int], special: Mapping[str, int], regexes: Sequence[str]) -> Document:
    """A tokenizer.json that encodes as the ranks do, after Isolated splits by Oniguruma regexes."""
    vocabulary = {spelled(token): rank for token, rank in sorted(ranks.items(), key=lambda item: item[1])}
    merges = merges_of(vocabulary)
    # tokenizers gives an added token the next free id unless the vocabulary lists it, and fastokens refuses
    # a gap among the ids. No text reaches a token with a space, which ByteLevel has mapped away.
    vocabulary |= special
    unused = {*range(max(vocabulary.values()))} - {*vocabulary.values()}
    vocabulary |= {f"<unused {number}>": number for number in sorted(unused)}
    splits = [
        {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}
        for regex in regexes
    ]
    pre_tokenizer = {"type": "Sequence", "pretokenizers": [*splits, byte_level_step()]}
    return bpe_document(vocabulary, merges, pre_tokenizer, special)


def byte_level_step(use_regex: bool = False) -> Document:
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": use_regex}


def bpe_document(
    vocabulary: Mapping[str, int],
    merges: Sequence[tuple[str, str]],
    pre_tokenizer: Document,
    special: Mapping[str, int],
) -> Document:
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": special[token], "content": token, **flags}
            for token in sorted(special, key=special.__getitem__)
        ],
        "normalizer": None,
        "pre_tokenizer": pre_tokenizer,
        "post_processor": None,
        "decoder": byte_level_step(),
        "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary, "merges": merges},
    }


def only_stage(split: Model | None) -> Stage:
    """tiktoken keeps the matches of one regex, and nothing between them."""
    if not split or len(split.stages) != 1:
        raise UnsupportedError("it splits by exactly one regex, and this model does not")
    (stage,) = split.stages
    if stage.prefix:
        raise UnsupportedError("it adds no prefix, and this model does")
    matches_only = replace(stage, behavior=Behavior.REMOVED, invert=True)
    is_alike = stage == matches_only or (stage.behavior, stage.invert) == (Behavior.ISOLATED, False)
    # Where the automaton cannot decide, the comparison of ids will.
    with suppress(UnsupportedError):
        is_alike = compiler.differing_text([stage], [matches_only]) is None
    if not is_alike:
        raise UnsupportedError("it keeps only a regex's matches, and this model keeps the text between them")
    return stage
