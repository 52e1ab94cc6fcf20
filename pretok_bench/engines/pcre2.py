"""PCRE2 with its JIT, driven by native/pcre2_loop.c."""

import re

from pretok_bench.engines.helpers import rewrites, translate
from pretok_bench.engines.native_chain import chain_contexts, chain_errors
from pretok_bench.engines.protocol import Context, Engine, NativeSplitter
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.native import _loops

_VERSION, _UNICODE_VERSION, _HAS_JIT = _loops.pcre2_about()
# From PCRE2_ERROR_BADDATA down: all that a match can report once UTF-8 goes unchecked.
_MATCH_ERRORS = range(-70, -28)
# Whatever could name a group. Without one, groups need not capture.
_GROUP_REFERENCE = re.compile(r"\\[0-9gk]|\(\?(?:[0-9R&(]|[+-][0-9]|P[=>])")


class Pcre2(Engine):
    regex_library = True

    def why_unavailable(self) -> str | None:
        return None if _HAS_JIT else "this build of PCRE2 has no JIT"

    def version(self) -> str:
        return _VERSION.split()[0]

    def settings(self) -> str:
        return (
            f"C loop; JIT on; UTF, UCP, Unicode {_UNICODE_VERSION}; pcre2_jit_match, anchored where the last "
            "match ended; no captures; no UTF-8 check; 256 MiB JIT stack"
        )

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        stages = translate(model, "pcre2", as_written=as_written)
        return NativeSplitter(
            split=_loops.PCRE2_SPLIT,
            new_context=chain_contexts(stages, _new_matcher),
            errors=chain_errors(_MATCH_ERRORS, _loops.pcre2_message),
            rewrites=rewrites(model, stages),
        )


def _new_matcher(regex: str) -> Context:
    try:
        return Context(*_loops.pcre2_matcher(regex, bool(_GROUP_REFERENCE.search(regex))))
    except ValueError as error:
        raise UnsupportedError(f"PCRE2 cannot compile the regex with its JIT: {error}") from error
