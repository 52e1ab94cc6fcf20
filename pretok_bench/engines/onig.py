"""Oniguruma, the engine of Hugging Face tokenizers 0.x, driven by native/onig_loop.c."""

import ctypes
import importlib
import weakref
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p
from functools import cache

from pretok_bench.engines.helpers import rewrites, translate
from pretok_bench.engines.native_chain import chain_contexts, chain_errors
from pretok_bench.engines.protocol import Context, Engine, NativeSplitter
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model
from pretok_bench.native import _loops

# Not even ONIG_OPTION_DONT_CAPTURE_GROUP, which changes what some regexes mean: `(^)*` would be refused.
_NO_OPTIONS = 0
_MESSAGE_BYTES = 256
# From ONIGERR_MEMORY to ONIGERR_SUBEXP_CALL_LIMIT_IN_SEARCH_OVER: all that a search can report.
_SEARCH_ERRORS = (-5, *range(-19, -10))


class _Matcher(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("match", "search", "regex", "region", "limits")),
        ("moves_match_start", ctypes.c_bool),
    )


class _ErrorInfo(ctypes.Structure):
    _fields_ = (("encoding", c_void_p), ("start", c_char_p), ("end", c_char_p))


class Oniguruma(Engine):
    regex_library = True

    def why_unavailable(self) -> str | None:
        try:
            _library()
        except (ImportError, OSError) as error:
            return (
                f"{error}: install pretok-bench with its `onig` extra, as in pip install -e '.[onig]'; "
                "where onigurumacffi has no wheel, that needs the system's libonig headers"
            )
        return None

    def version(self) -> str:
        return str(importlib.import_module("onigurumacffi").__onig_version__)

    def settings(self) -> str:
        return "C loop; onig_match where the last match ended, else onig_search; default limits"

    def compile(self, model: Model, *, as_written: bool = False) -> NativeSplitter:
        stages = translate(model, "onig", as_written=as_written)
        return NativeSplitter(
            split=_loops.ONIG_SPLIT,
            new_context=chain_contexts(stages, _new_matcher),
            errors=chain_errors(_SEARCH_ERRORS, lambda code: _message(code, _ErrorInfo())),
            rewrites=rewrites(model, stages),
        )


@cache
def _library() -> ctypes.CDLL:
    # The binding loads and initialises the library; its extension's handle then reaches the whole C API.
    importlib.import_module("onigurumacffi")
    library = ctypes.CDLL(importlib.import_module("_onigurumacffi").__file__)
    library.onig_new.argtypes = (c_void_p, c_void_p, c_void_p, c_uint, c_void_p, c_void_p, c_void_p)
    library.onig_region_new.restype = c_void_p
    library.onig_new_match_param.restype = c_void_p
    return library


def _new_matcher(regex: str) -> Context:
    source = ctypes.create_string_buffer(regex.encode())
    start = ctypes.addressof(source)
    encoding, syntax = _address("OnigEncodingUTF8"), _address("OnigSyntaxOniguruma")
    compiled, info = c_void_p(), _ErrorInfo()
    code = _library().onig_new(
        byref(compiled), start, start + len(source) - 1, _NO_OPTIONS, encoding, syntax, byref(info)
    )
    if code:
        raise UnsupportedError(f"Oniguruma cannot compile the regex: {_message(code, info)}")
    region, limits = c_void_p(_library().onig_region_new()), c_void_p(_library().onig_new_match_param())
    functions = _address("onig_match_with_param"), _address("onig_search_with_param")
    matcher = _Matcher(*functions, compiled, region, limits, r"\K" in regex)
    weakref.finalize(matcher, _free, compiled, region, limits)
    return Context(ctypes.addressof(matcher), owner=matcher)


def _free(regex: c_void_p, region: c_void_p, limits: c_void_p) -> None:
    _library().onig_free(regex)
    _library().onig_region_free(region, 1)
    _library().onig_free_match_param(limits)


def _address(symbol: str) -> int:
    return ctypes.addressof(c_int.in_dll(_library(), symbol))


def _message(code: int, info: _ErrorInfo) -> str:
    message = ctypes.create_string_buffer(_MESSAGE_BYTES)
    _library().onig_error_code_to_str(message, code, byref(info))
    return message.value.decode(errors="replace")
