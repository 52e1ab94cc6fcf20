"""The program of a library's worker. Any Python can run it by its path, with nothing of ours installed."""

from __future__ import annotations

import gc
import importlib
import importlib.metadata
import importlib.util
import os
import sys
import time
from array import array
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any


def _load_by_path(relative_path: str) -> Any:
    path = Path(__file__).parent / relative_path
    spec = importlib.util.spec_from_file_location(f"pretok_bench_{path.stem}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from pretok_bench.engines.encoders import adapters
    from pretok_bench.workers import serve
else:
    adapters = _load_by_path("../../engines/encoders/adapters.py")
    serve = _load_by_path("../../workers/serve.py")

# Enough to set off what a library builds on first use, and too little to fill a cache.
WARM_UP = "Qzx vWk's 907 ?!\n\tщъ ظغ ठ 龘ゑ 뷁 🜁"


class Host:
    _adapter: adapters.Adapter
    _library: Any
    _threads: int
    _encoder: adapters.Encoder
    _encode_all: Callable[[], list[list[int]]]
    _encode_each: Callable[[], Iterable[list[int]]]

    def open(self, name: str, threads: int) -> str:
        """Imports the library and returns its version."""
        self._adapter, self._threads = adapters.ADAPTERS[name], threads
        os.environ.update(adapters.thread_settings(threads))
        for variable in adapters.UNSET_VARIABLES:
            os.environ.pop(variable, None)
        module, distribution = self._adapter.module, self._adapter.distribution
        if importlib.util.find_spec(module) is None:
            raise serve.CallError("unsupported", f"not installed (pip install {distribution})")
        self._library = importlib.import_module(module)
        try:
            return importlib.metadata.version(distribution)
        except importlib.metadata.PackageNotFoundError:
            return str(getattr(self._library, "__version__", ""))

    def build(self) -> str:
        """A hash of the library's code, which tells a local build from the release of the same version."""
        import hashlib  # Here, to keep OpenSSL out of the processes whose memory is measured.

        entry = Path(self._library.__file__)
        paths = sorted(entry.parent.rglob("*")) if hasattr(self._library, "__path__") else [entry]
        digest = hashlib.sha256()
        for path in paths:
            if path.suffix in (".py", ".so"):
                digest.update(path.read_bytes())
        return digest.hexdigest()

    def load(self, files: adapters.Files) -> int:
        """The nanoseconds from the vocabulary's file to the first ids."""
        start_ns = time.perf_counter_ns()
        try:
            self._encoder = self._adapter.load(self._library, files, self._threads)
        except NotImplementedError as error:
            raise serve.CallError("unsupported", str(error)) from error
        except Exception as error:  # Each library refuses a model with an error of its own.
            cause = serve.describe(error).partition("\n")[0]
            raise serve.CallError("unsupported", f"cannot load this tokenizer: {cause}") from error
        self.feed([WARM_UP.encode()], batch=False, special_tokens=False)
        self._encode_all()
        return time.perf_counter_ns() - start_ns

    def calls(self) -> str:
        return self._encoder[False].named

    def feed(self, texts: list[bytes], batch: bool, special_tokens: bool) -> None:
        """Sets what `ids` and `time` encode, and how."""
        if special_tokens not in self._encoder:
            raise serve.CallError("unsupported", "it has no post-processor")
        single, many, _, prepare = self._encoder[special_tokens]
        strings = [text.decode() for text in texts]
        if prepare:
            prepare(strings)
        if not batch:
            self._encode_all = lambda: list(map(single, strings))
            self._encode_each = lambda: map(single, strings)
        elif many:
            self._encode_all = self._encode_each = lambda: many(strings)
        else:
            raise serve.CallError("unsupported", "its batch call always adds the special tokens")

    def ids(self) -> list[bytes]:
        """For each text, its ids as an array of unsigned ints."""
        rows = self._encode_with_progress()
        if any(type(row) is not list for row in rows):
            raise serve.CallError("error", "it did not return lists of ids")
        if self._encode_with_progress() != rows:
            raise serve.CallError("mismatch", "it gave other ids when it met the same texts again")
        return [array("I", row).tobytes() for row in rows]

    def _encode_with_progress(self) -> list[list[int]]:
        rows = []
        for row in self._encode_each():
            rows.append(row)
            serve.progress[0] += 1
        return rows

    def time(self, loops: int, warm_ups: int) -> tuple[int, int]:
        """The tokens of the last pass, and the nanoseconds of all. Freeing the lists is off the clock."""
        tokens = elapsed_ns = 0
        gc.disable()
        for number in range(-warm_ups, loops):
            start_ns = time.perf_counter_ns()
            rows = self._encode_all()
            end_ns = time.perf_counter_ns()
            elapsed_ns += end_ns - start_ns if number >= 0 else 0
            tokens = sum(map(len, rows))
            del rows
        gc.enable()
        return tokens, elapsed_ns

    def peak_rss_bytes(self) -> int:
        return serve.peak_rss_bytes()

    def splintr_ranks(self, name: str) -> tuple[dict[bytes, int], dict[str, int]]:
        return adapters.splintr_ranks(self._library, name)


if __name__ == "__main__":
    # Python has put this folder first, where its files could hide a library's own modules.
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    serve.serve(Host())
