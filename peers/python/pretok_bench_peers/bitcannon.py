"""bitcannon, the SIMD splitter of Hugging Face tokenizers 1.0."""

from pretok_bench.engines import Behavior, Engine, Model, NativeSplitter
from pretok_bench.models import builtins
from pretok_bench_peers import _native
from pretok_bench_peers.grammars import from_catalogue, recognise
from pretok_bench_peers.handles import BUILD, native_splitter

# Each grammar of src/bitstreams.rs, and what tokenizers 1.0 runs it for.
GRAMMARS = {
    **from_catalogue("gpt2", "cl100k", "o200k", "deepseek", "qwen2", "tekken", "kimi-k2", "bert"),
    "whitespace": (builtins.WHITESPACE,),
    "whitespace-split": (builtins.WHITESPACE_SPLIT,),
    "digits": (builtins.digits(individual=False),),
    "individual-digits": (builtins.digits(individual=True),),
    "punctuation": (builtins.punctuation(Behavior.ISOLATED),),
    "punctuation-removed": (builtins.punctuation(Behavior.REMOVED),),
}


class Bitcannon(Engine):
    def version(self) -> str:
        return _native.BITCANNON_VERSION

    def settings(self) -> str:
        return f"{_native.bitcannon_instruction_sets()}; scratch reused; {BUILD}"

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        grammar = recognise(model, GRAMMARS, "bitcannon")
        return native_splitter(lambda: _native.bitcannon(grammar), classifies=True)
