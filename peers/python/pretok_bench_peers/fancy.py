"""fancy-regex, the engine of tiktoken and the fallback of Hugging Face tokenizers 1.0."""

from typing import NamedTuple

from pretok_bench.engines import Behavior, Engine, Model, NativeSplitter, Stage, UnsupportedError, translate
from pretok_bench_peers import _native
from pretok_bench_peers.handles import BUILD, native_splitter


class _StageSpec(NamedTuple):
    """StageSpec of src/chain.rs. The tables list gaps, then matches."""

    regex: str
    cuts: list[list[bool]]
    drops: list[bool]
    retries_after_empty_match: bool


def _spec(stage: Stage) -> _StageSpec:
    is_delimiter = [stage.invert, not stage.invert]
    return _StageSpec(
        stage.regex,
        [[stage.behavior.cuts_between(left, right) for right in is_delimiter] for left in is_delimiter],
        [stage.behavior is Behavior.REMOVED and delimiter for delimiter in is_delimiter],
        stage.dialect.retries_after_empty_match,
    )


class Fancy(Engine):
    regex_library = True

    def version(self) -> str:
        return _native.FANCY_VERSION

    def settings(self) -> str:
        return f"default stack and backtrack limits; a regex per thread; {BUILD}"

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        stages = translate(model, "fancy", as_written=as_written)
        regexes = tuple(stage.regex for stage in stages)
        rewrites = () if regexes == tuple(stage.regex for stage in model.stages) else regexes
        specs = [_spec(stage) for stage in stages]
        try:
            return native_splitter(lambda: _native.fancy(specs), rewrites=rewrites)
        except ValueError as error:
            cause = " ".join(str(error).split())
            raise UnsupportedError(f"fancy-regex refuses the regex: {cause}") from error
