"""Our grammars for logos, a lexer generator that builds its automata at compile time."""

from pretok_bench.engines import Engine, Model, NativeSplitter
from pretok_bench_peers import _native
from pretok_bench_peers.grammars import from_catalogue, grammar_of
from pretok_bench_peers.handles import BUILD, native_splitter

GRAMMARS = from_catalogue("gpt2", "cl100k", "o200k")


class Logos(Engine):
    # The grammars take the letters, marks and digits of plane 1 for symbols.
    approximate = True

    def version(self) -> str:
        return _native.LOGOS_VERSION

    def settings(self) -> str:
        return BUILD

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        grammar = grammar_of(model, GRAMMARS, "logos")
        return native_splitter(lambda: _native.logos(grammar))
