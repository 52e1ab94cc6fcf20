"""Our own splitter as an engine: the best instruction set, or one by name."""

from pretok_bench import tables
from pretok_bench.engines.protocol import Context, Engine, NativeSplitter
from pretok_bench.engines.spec import EngineSpec
from pretok_bench.models.chain import Model
from pretok_bench.native import _kernel
from pretok_bench.version import __version__

_FELL_BACK = "the tables are too large for SIMD, so the scalar path ran"


class Fsm(Engine):
    def __init__(self, spec: EngineSpec) -> None:
        self.isa = spec.target
        self.kernel = "scalar" if self.isa == "scalar" else "simd"

    def why_unavailable(self) -> str | None:
        return None if self.isa in _kernel.ISAS else f"this CPU lacks {self.isa}"

    def version(self) -> str:
        return __version__

    def settings(self) -> str:
        return f"{self.isa}; short texts of a batch share tiles"

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        kernel = _kernel.Kernel(tables.compiled_tables(model.stages), self.isa)
        return NativeSplitter(
            split=_kernel.SPLIT,
            batch=_kernel.BATCH,
            classify=_kernel.CLASSIFY,
            new_context=lambda: Context(*kernel.new_context()),
            errors={_kernel.PRETOK_ERROR_TOO_LONG: "the text is 4 GiB or longer"},
            notes=() if kernel.isa == self.isa else (_FELL_BACK,),
        )
