"""A small byte-level BPE, so that tests of whole tokenizers need no download."""

import json
import re
import struct
import subprocess
import sys

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from pretok_bench import corpus, syntax


def trained(template=None):
    """Its tokenizer.json, as a dict."""
    texts = [source.sample(1000).texts[0].decode() for source in corpus.fixtures()]
    tokenizer = trained_on(texts, pre_tokenizers.ByteLevel(add_prefix_space=False), 600)
    tokenizer.add_special_tokens(["<|end|>"])
    if template:
        special = [("<|end|>", tokenizer.token_to_id("<|end|>"))]
        tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=special)
    return json.loads(tokenizer.to_str())


def trained_on(texts, pre_tokenizer, size):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizer, decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def pre_tokenizer_of(model):
    splits = [
        pre_tokenizers.Split(Regex(syntax.translate(s.regex, s.dialect, "onig")), s.behavior.value, s.invert)
        for s in model.stages
    ]
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    return pre_tokenizers.Sequence([*splits, to_bytes])


def fixture_texts():
    return [b"".join(source.texts()).decode() for source in corpus.fixtures()]


def gguf(document, pre):
    def string(text):
        return struct.pack("<Q", len(text.encode())) + text.encode()

    def strings(texts):
        return struct.pack("<IIQ", 9, 8, len(texts)) + b"".join(map(string, texts))

    ordinary, added = [*document["model"]["vocab"]], [token["content"] for token in document["added_tokens"]]
    types = [1] * len(ordinary) + [3] * len(added)
    pairs = {
        "model": struct.pack("<I", 8) + string("gpt2"),
        "pre": struct.pack("<I", 8) + string(pre),
        "tokens": strings(ordinary + added),
        "token_type": struct.pack(f"<IIQ{len(types)}i", 9, 5, len(types), *types),
        "merges": strings([*map(" ".join, document["model"]["merges"])]),
    }
    body = b"".join(string(f"tokenizer.ggml.{key}") + value for key, value in pairs.items())
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(pairs)) + body


def printed_by_snippet(markdown):
    """The lists of ids that a report's Python prints."""
    (code,) = re.findall(r"```python\n(.*?)```", markdown, re.S)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return [*map(json.loads, done.stdout.splitlines())]
