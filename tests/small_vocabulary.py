"""A small byte-level BPE, so that tests of whole tokenizers need no download."""

import json

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from pretok_bench import corpus


def trained(template=None):
    """Its tokenizer.json, as a dict."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator([s.sample(1000).texts[0].decode() for s in corpus.fixtures()], trainer)
    tokenizer.add_special_tokens(["<|end|>"])
    if template:
        special = [("<|end|>", tokenizer.token_to_id("<|end|>"))]
        tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=special)
    return json.loads(tokenizer.to_str())
