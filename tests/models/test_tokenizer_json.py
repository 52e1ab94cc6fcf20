import json
from functools import cache

import pytest
import tokenizers
from split_oracles import IS_FULL_RUN, corpus_texts, random_texts, tokenizers_spans

from pretok_bench.errors import ModelError, UnsupportedError
from pretok_bench.models import load_model
from pretok_bench.splitter import Splitter
from pretok_bench.unicode.charset import ANY

BEHAVIORS = ["Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"}
DIGITS = {"type": "Digits", "individual_digits": True}


def split(pattern, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def sequence(*steps):
    return {"type": "Sequence", "pretokenizers": list(steps)}


def document(pre_tokenizer, **rest):
    model = {"type": "WordLevel", "vocab": {}, "unk_token": "?"}
    return json.dumps({"version": "1.0", "pre_tokenizer": pre_tokenizer, "model": model, **rest})


def theirs(step):
    loaded = tokenizers.Tokenizer.from_str(document(step)).pre_tokenizer
    return tokenizers.pre_tokenizers.Sequence([]) if loaded is None else loaded


@pytest.fixture
def load(tmp_path):
    def model(step, **rest):
        (tmp_path / "tokenizer.json").write_text(document(step, **rest))
        return load_model(tmp_path)

    return model


@pytest.mark.parametrize(
    "step",
    [
        None,
        sequence(),
        BYTE_LEVEL,
        BYTE_LEVEL | {"use_regex": False},
        METASPACE,
        METASPACE | {"split": False},
        METASPACE | {"replacement": "]"},
        DIGITS,
        DIGITS | {"individual_digits": False},
        {"type": "Whitespace"},
        {"type": "WhitespaceSplit"},
        {"type": "BertPreTokenizer"},
        {"type": "CharDelimiterSplit", "delimiter": "."},
        {"type": "FixedLength", "length": 3},
        {"type": "Punctuation"},
        *({"type": "Punctuation", "behavior": behavior} for behavior in BEHAVIORS),
        *(split(r"\s|\d*", behavior, invert) for behavior in BEHAVIORS for invert in (False, True)),
        *(split(literal, "MergedWithPrevious", kind="String") for literal in ["", " ", "\\", "<|", "\r\n"]),
        sequence(sequence(DIGITS), {"type": "Whitespace"}),
        sequence(BYTE_LEVEL, split("[0-9][0-9](?!7)|[a-z]", "MergedWithNext")),
        sequence(METASPACE, DIGITS, {"type": "Punctuation"}),
        sequence(METASPACE | {"split": False}, split("▁", "Removed", kind="String")),
        sequence({"type": "WhitespaceSplit"}, METASPACE, split(r"\S\S")),
    ],
    ids=json.dumps,
)
def test_every_kind_splits_as_tokenizers_does(load, step):
    splitter, oracle = Splitter(load(step)), theirs(step)
    for text in random_texts(200):
        assert splitter.spans(text).tolist() == tokenizers_spans(oracle, text), text


@cache
def every_character():
    """Planes 4 to 13 are unassigned, and 15 and 16 are for private use."""
    return "".join(chr(code) for code in ANY if IS_FULL_RUN or code >> 16 in (0, 1, 2, 3, 14))


@pytest.mark.parametrize(
    "kind", ["Punctuation", "WhitespaceSplit", "Whitespace", "BertPreTokenizer", "Digits"]
)
def test_built_ins_agree_on_every_code_point(load, kind):
    step = DIGITS if kind == "Digits" else {"type": kind}
    # In one text, a character of the wrong class adds, moves or removes a cut, or changes what is dropped.
    text = every_character()
    assert Splitter(load(step)).spans(text).tolist() == tokenizers_spans(theirs(step), text)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"type": "UnicodeScripts"}, "'UnicodeScripts'"),
        (sequence(BYTE_LEVEL, DIGITS), "Digits after ByteLevel"),
        (sequence(BYTE_LEVEL, BYTE_LEVEL), "ByteLevel after ByteLevel"),
        *(
            (sequence(BYTE_LEVEL, split(regex)), "Split after ByteLevel")
            for regex in ["a*", " ", "[^a]", r"a\b"]
        ),
        (sequence(METASPACE, BYTE_LEVEL), "ByteLevel after Metaspace"),
        (sequence(METASPACE, {"type": "WhitespaceSplit"}), "WhitespaceSplit after Metaspace"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_name(load, step, message):
    with pytest.raises(ModelError, match=f"cannot reproduce .*{message}"):
        load(step)


@pytest.mark.parametrize(
    ("step", "rest", "note"),
    [
        (None, {"normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}]}}, "normalizer (NFC)"),
        (split(r"\p{L}+|\s+", kind="String"), {}, "looks like a regex"),
    ],
)
def test_a_normalizer_or_what_looks_mistaken_gets_a_note(load, step, rest, note):
    (given,) = load(step, **rest).notes
    assert note in given


def test_nothing_else_gets_a_note(load):
    step = sequence(split("[SEP]", kind="String"), METASPACE)
    assert load(step, normalizer={"type": "Sequence", "normalizers": []}).notes == ()


def test_format_2_tags_a_regex_with_its_dialect(load):
    tagged = {"type": "Split", "pattern": {"Regex": {"pattern": r"\d{1,3}+", "syntax": "fancy_regex"}}}
    model = load(tagged, version="2.0", piece_normalizer=None)
    assert Splitter(model).split("12345") == ["123", "45"]


@pytest.mark.parametrize(
    ("whitespace_match", "legacy"),
    [("only_space", METASPACE), ("any_unicode", sequence({"type": "WhitespaceSplit"}, METASPACE))],
)
def test_format_2_metaspace_reads_as_the_legacy_steps_it_is_converted_from(load, whitespace_match, legacy):
    metaspace = {"type": "Metaspace", "replacement": "▁", "whitespace_match": whitespace_match}
    converted = load(split("▁", "MergedWithNext", kind="String"), piece_normalizer=metaspace)
    assert converted.stages == load(legacy).stages
    with pytest.raises(ModelError, match=r"Split after .*Metaspace"):
        load(split(r"\s"), piece_normalizer=metaspace)


def test_published_pre_tokenizers_split_as_tokenizers_does(shared):
    texts = corpus_texts(shared, 1500) + random_texts(150)
    paths = sorted((shared / "pre_tokenizers").glob("*.json"))
    refused = set()
    for path in paths:
        try:
            splitter = Splitter(load_model(path))
        except (ModelError, UnsupportedError):
            refused.add(path.stem)
            continue
        oracle = theirs(json.loads(path.read_bytes()))
        for text in texts:
            assert splitter.spans(text).tolist() == tokenizers_spans(oracle, text), (path.stem, text)
    assert refused == {"falcon"}
    assert len(paths) - len(refused) >= 30


@pytest.mark.parametrize(
    ("name", "file"),
    [("bert", "bert-base-uncased"), ("t5", "t5-small"), ("llama-2", "phi-3"), ("starcoder", "smollm2")],
)
def test_the_catalogue_spells_built_ins_as_a_loaded_file_does(shared, name, file):
    def spelling(model):
        return [(stage.regex, stage.behavior, stage.invert) for stage in model.stages]

    assert spelling(load_model(name)) == spelling(load_model(shared / "pre_tokenizers" / f"{file}.json"))
