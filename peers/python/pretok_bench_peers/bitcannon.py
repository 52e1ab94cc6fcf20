"""bitcannon, the SIMD splitter of Hugging Face tokenizers 1.0."""

from pretok_bench.engines import Engine, Model, NativeSplitter
from pretok_bench_peers import _native
from pretok_bench_peers.grammars import from_catalogue, grammar_of, pre_tokenizer
from pretok_bench_peers.handles import BUILD, native_splitter

# Each grammar of src/bitstreams.rs, and what tokenizers 1.0 runs it for.
GRAMMARS = {
    **from_catalogue("gpt2", "cl100k", "o200k", "deepseek", "qwen2", "qwen3.5", "tekken", "kimi-k2", "bert"),
    "whitespace": pre_tokenizer("Whitespace"),
    "whitespace-split": pre_tokenizer("WhitespaceSplit"),
    "digits": pre_tokenizer("Digits", individual_digits=False),
    "individual-digits": pre_tokenizer("Digits", individual_digits=True),
    "punctuation": pre_tokenizer("Punctuation", behavior="Isolated"),
    "punctuation-removed": pre_tokenizer("Punctuation", behavior="Removed"),
}


class Bitcannon(Engine):
    def version(self) -> str:
        return _native.BITCANNON_VERSION

    def settings(self) -> str:
        return f"{_native.bitcannon_instruction_sets()}; scratch reused; {BUILD}"

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        grammar = grammar_of(model, GRAMMARS, "bitcannon")
        return native_splitter(lambda: _native.bitcannon(grammar), classifies=True)
