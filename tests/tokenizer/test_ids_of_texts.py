"""`split --ids`, and the tokens of `diff --input` and `--train`, against tokenizers itself."""

import json
import random
import re
import sys
from pathlib import Path

import pytest
from small_vocabulary import fixture_texts, pre_tokenizer_of, trained_on
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, trainers
from tokenizers import pre_tokenizers as pre

from pretok_bench import corpus
from pretok_bench.compare.models import ModelDiff
from pretok_bench.counting import effects, training
from pretok_bench.counting.spreading import TaskSize
from pretok_bench.loading import load_model
from pretok_bench.splitter.encoding import TextEncoder
from pretok_bench.tokenizer import byte_level
from pretok_bench.tokenizer.vocabulary import load_vocabulary

TEXTS = [text[:1500] for text in fixture_texts()]
FRAGMENTS = [
    " ",
    "  ",
    "\n",
    "a",
    "the",
    "'s",
    "12",
    "é",
    "e\u0301",
    "▁",
    ".",
    "<s>",
    "<w>",
    "<n>",
    "<l>",
    "N",
]
TOKENS = [
    AddedToken("<s>", normalized=False, special=True),
    AddedToken("<l>", normalized=False, lstrip=True, rstrip=True),
    AddedToken("the", normalized=False, single_word=True),
]
DIGITS = pre.Split(Regex(r"\p{N}"), "isolated")
LLAMA_2 = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
TOKENIZERS = {
    "nfc": (normalizers.NFC(), pre.ByteLevel(add_prefix_space=False)),
    "prefix space": (normalizers.Lowercase(), pre.ByteLevel()),
    "late prefix": (None, pre.Sequence([DIGITS, pre.ByteLevel()])),
    "prefix on each piece": (None, pre.Sequence([DIGITS, pre.ByteLevel(use_regex=False)])),
    "prepend": (LLAMA_2, None),
    "first": (None, pre.Metaspace(prepend_scheme="first", split=False)),
    "always": (None, pre.Sequence([pre.WhitespaceSplit(), pre.Metaspace()])),
}


def saved(kind, name="tokenizer.json", tokens=TOKENS):
    tokenizer = Tokenizer(models.BPE(unk_token="?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = TOKENIZERS[kind]
    alphabet = [*pre.ByteLevel.alphabet(), "\n", "▁"]
    trainer = trainers.BpeTrainer(vocab_size=1200, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([line for text in TEXTS[5::8] for line in text.splitlines()], trainer)
    tokenizer.add_tokens(tokens)
    tokenizer.save(name)
    return Tokenizer.from_file(name)


@pytest.mark.parametrize("has_normalized_token", [False, True])
@pytest.mark.parametrize("kind", TOKENIZERS)
def test_ids_are_those_of_the_whole_tokenizer(run, kind, has_normalized_token):
    tokens = [*TOKENS, AddedToken("<n>", normalized=True)] if has_normalized_token else TOKENS
    oracle, rng = saved(kind, tokens=tokens), random.Random(0)
    texts = ["".join(rng.choices(FRAGMENTS, k=rng.randrange(7))) for _ in range(300)] + TEXTS[::4]
    Path("a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    status, out, _ = run(
        "split", "--model", "tokenizer.json", "--ids", "--input", "a.jsonl", "--format", "json"
    )
    assert status == 0
    assert [json.loads(line)["ids"] for line in out.splitlines()] == [oracle.encode(t).ids for t in texts]

    whole = "".join(texts).encode()
    encoder = TextEncoder(load_model("tokenizer.json"), load_vocabulary("tokenizer.json"))
    stretches = encoder.stretches(whole[at : at + 50] for at in range(0, len(whole), 50))
    assert [id_ for each in stretches for row in each.id_rows for id_ in row] == oracle.encode(
        whole.decode()
    ).ids


def test_each_piece_shows_its_tokens_and_ids_also_by_another_engine(run):
    oracle = saved("nfc")
    out = run("split", "--model", "tokenizer.json", "--ids", "a<s> \U0001d400")[1]
    first, token, rest = (line.split(maxsplit=2) for line in out.strip().splitlines())
    assert [first[:2], token[:2]] == [["a", "│a│"], ["<s>", "│<s>│"]]
    assert rest[1] == r"│␣│\xF0│\x9D│\x90│\x80│"
    assert [*map(int, f"{first[2]} {token[2]} {rest[2]}".split())] == oracle.encode("a<s> \U0001d400").ids
    assert run("split", "--model", "gpt2", "--vocab", ".", "--engine", "pcre2", "a<s> \U0001d400")[1] == out


def test_ids_without_the_library_are_refused_with_the_command_that_installs_it(run, monkeypatch):
    saved("nfc")
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    status, _, err = run("split", "--model", "tokenizer.json", "--ids", "a")
    assert status == 2
    assert err.endswith("pretok-bench: running a vocabulary needs tokenizers: run `pip install tokenizers`\n")


def test_ids_need_a_vocabulary_that_has_them(run):
    status, _, err = run("split", "--model", "gpt2", "--ids", "a")
    assert status == 2 and "gpt2 has no vocabulary; give one with --vocab" in err
    Path("v.tiktoken").write_bytes(byte_level.tiktoken_file({bytes([byte]): byte for byte in range(256)}))
    arguments = ("split", "--model", "gpt2", "--vocab", "v.tiktoken", "--format", "json", "<|endoftext|>")
    assert bytes(json.loads(run(*arguments)[1])["ids"]) == b"<|endoftext|>"
    assert "no id for the special token" in run(*arguments, "--special-tokens")[2]


def ids_by_line(tokenizer, text):
    encoding, lines = tokenizer.encode(text), {}
    for id_, (start, _) in zip(encoding.ids, encoding.offsets, strict=True):
        lines.setdefault(text.count("\n", 0, start), []).append(id_)
    return lines


@pytest.mark.parametrize(("kind", "jobs"), [("nfc", 2), ("prefix space", 1), ("late prefix", 1)])
def test_diff_counts_tokens_and_changed_lines_however_the_input_is_divided(run, monkeypatch, kind, jobs):
    monkeypatch.setattr(effects, "TASK_SIZE", TaskSize(3000, 3000))
    monkeypatch.setattr(ModelDiff, "id_change", None)  # The search has its own tests.
    a, b = saved(kind, "a.json"), Tokenizer.from_file("a.json")
    b.normalizer, b.pre_tokenizer = None, pre_tokenizer_of(load_model("cl100k"))
    lines = [line[:12] + "\n" for text in TEXTS for line in text.splitlines()] * 2
    records = ["".join(lines[at : at + at % 3]) for at in range(300)]
    # Tasks end inside these lines, whose ids change at both ends, at one end, everywhere or nowhere.
    same, changing = "the and " * 1000, "in 20261231 (it's) " * 3
    lines += [f"{start}{same}{end}end\n" for start in ("", changing) for end in ("", changing)]
    lines.append(changing * 200 + "\n")
    inputs = {"plain": ["".join(lines) + "the end"], "records": records}
    Path("plain.txt").write_text(inputs["plain"][0], encoding="utf-8")
    Path("records.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in records))
    arguments = (
        "diff",
        "a.json",
        "cl100k",
        "--input",
        "plain.txt",
        "--input",
        "records.jsonl",
        "--jobs",
        jobs,
    )
    status, out, _ = run(*arguments, "--format", "json")
    assert status == 1
    for row in json.loads(out)["inputs"]:
        texts = inputs[row["fixture"]]
        assert [row["tokens_a"], row["tokens_b"]] == [sum(len(t.encode(x)) for x in texts) for t in (a, b)]
        assert row["lines"] == sum(len(re.findall(".*\n|.+", text)) for text in texts)
        pairs = [(ids_by_line(a, text), ids_by_line(b, text)) for text in texts]
        changed = sum(one.get(n) != other.get(n) for one, other in pairs for n in {*one, *other})
        assert 0 < row["changed_lines"] == changed
        assert row["changed_line_share"] == changed / row["lines"]


def test_training_gives_what_tokenizers_gives_on_the_same_sample(run, monkeypatch):
    monkeypatch.setattr(training, "SAMPLE_BYTES", 16_000)
    for name, text in zip(("eng", "tha"), fixture_texts()[5::8], strict=False):
        Path(f"{name}.txt").write_text(text, encoding="utf-8")
    names = ("cl100k", "o200k", "gpt2")
    arguments = ("diff", *names, "--input", "eng.txt", "--input", "tha.txt", "--train", 700)
    status, out, _ = run(*arguments, "--format", "json")
    assert (status, out) == run(*arguments, "--format", "json", "--jobs", 2)[:2]
    found = json.loads(out)
    sample = training.sample_of(corpus.InputOptions(["eng.txt", "tha.txt"]).open(print))
    assert 15_990 < found["train"]["training_bytes"] + found["train"]["held_out_bytes"] <= 16_000
    assert not {*sample.training} & {*sample.held_out["eng"], *sample.held_out["tha"]}
    for number, name in enumerate(names):
        oracle = trained_on(map(bytes.decode, sample.training), pre_tokenizer_of(load_model(name)), 700)
        for row in found["inputs"]:
            tokens = sum(len(oracle.encode(passage.decode())) for passage in sample.held_out[row["fixture"]])
            assert row["tokens"][number] == tokens
            assert row["bytes_per_token"][number] == row["held_out_bytes"] / tokens
    assert "a BPE of 700 tokens, trained on the same sample of 14." in run(*arguments)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["o200k"], "more go with --train"),
        (["--train", 1000], "go with --input"),
        (["--train", 1000, "--input", "a.txt"], "needs more text"),
        (["--train", 10, "--input", "a.txt"], "257"),
    ],
)
def test_bad_uses_of_training(run, arguments, cause):
    Path("a.txt").write_text("one line")
    status, _, err = run("diff", "gpt2", "cl100k", *arguments)
    assert status == 2 and cause in err
