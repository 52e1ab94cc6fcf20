"""Plug-in engines that use every name and field that the first release offered them."""

import re
from ctypes import CFUNCTYPE, POINTER, c_int64, c_size_t, c_uint32, c_void_p, cast, string_at

from pretok_bench.engines import (
    Behavior,
    Context,
    Dialect,
    Engine,
    Model,
    NativeSplitter,
    PythonSplitter,
    Stage,
    UnsupportedError,
)

CONTEXT = 1234


def only_regex(model: Model) -> str:
    regex = model.stages[0].regex
    if model.stages != (Stage(regex, Dialect.ONIGURUMA, Behavior.ISOLATED, False),):
        raise UnsupportedError(f"{model.name} is no single isolated split")
    return regex


class InPython(Engine):
    approximate = False
    interpreted = True
    ranked = True

    def why_unavailable(self):
        return None

    def version(self):
        return "1.2"

    def settings(self):
        return "plain"

    def build(self):
        return "abc123"

    def compile(self, model, *, as_written=False):
        regex = re.compile(only_regex(model))
        return PythonSplitter(
            split=regex.findall,
            locate=lambda text: [match.span() for match in regex.finditer(text)],
            rewrites=(f"(?:{regex.pattern})",),
            notes=(f"made from what was {model.source}", *model.notes),
        )


class Native(Engine):
    def compile(self, model, *, as_written=False):
        regex = re.compile(only_regex(model).encode())

        def write(address, length, spans, row):
            for match in regex.finditer(string_at(address, length) if length else b""):
                spans[2 * row], spans[2 * row + 1] = match.span()
                row += 1
            return row

        @CFUNCTYPE(c_int64, c_void_p, c_void_p, c_size_t, POINTER(c_uint32), c_size_t)
        def split(context, text, length, spans, capacity):
            return write(text, length, spans, 0) if context == CONTEXT else -3

        @CFUNCTYPE(
            c_int64,
            c_void_p,
            c_void_p,
            POINTER(c_int64),
            c_size_t,
            POINTER(c_uint32),
            c_size_t,
            POINTER(c_int64),
        )
        def batch(context, data, bounds, count, spans, capacity, first_rows):
            row = 0
            for index in range(count):
                first_rows[index] = row
                row = write(data + bounds[index], bounds[index + 1] - bounds[index], spans, row)
            return row

        self.functions = split, batch
        return NativeSplitter(
            split=cast(split, c_void_p).value,
            batch=cast(batch, c_void_p).value,
            classify=0,
            new_context=lambda: Context(address=CONTEXT, owner=self),
            errors={-3: "the context was lost"},
            rewrites=(),
            notes=(),
        )


NATIVE = Native()
