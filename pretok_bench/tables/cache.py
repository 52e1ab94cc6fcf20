"""Compiled results on disk. An entry that is stale, damaged or cannot be written only costs a recompile."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Stage

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_BUILT, _REFUSED = b"+", b"-"


def cached(kind: str, stages: Sequence[Stage], build: Callable[[], bytes]) -> bytes:
    """What `build` returns for these stages. A refusal is kept too, as it may take seconds to reach."""
    key = hashlib.sha256(_compiler_digest() + ascii((kind, *stages)).encode()).digest()
    path = _folder() / f"{key.hex()[:32]}.{kind}"
    entry = _read(path, key)
    if entry is None:
        try:
            entry = _BUILT + build()
        except UnsupportedError as refusal:
            entry = _REFUSED + str(refusal).encode()
        _write(path, hashlib.sha256(key + entry).digest() + entry)
    if entry.startswith(_REFUSED):
        raise UnsupportedError(entry[1:].decode())
    return entry[1:]


def _folder() -> Path:
    if chosen := os.environ.get("PRETOK_BENCH_CACHE"):
        return Path(chosen)

    import platformdirs  # Start-up cost: 10 ms in every worker, of which few read the cache.

    return platformdirs.user_cache_path("pretok-bench")


@cache
def _compiler_digest() -> bytes:
    """Any change to the compiler's source makes every entry stale, so no version number can be forgotten."""
    package = Path(__file__).parent.parent
    sources = [
        *package.glob("automata/*.py"),
        *package.glob("syntax/**/*.py"),
        *package.glob("tables/*.py"),
        *(path for path in package.glob("unicode/*") if path.is_file()),
        package / "models" / "chain.py",
    ]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources)))).digest()


def _read(path: Path, key: bytes) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, entry = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return entry if hashlib.sha256(key + entry).digest() == checksum else None


def _write(path: Path, content: bytes) -> None:
    draft = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}.tmp")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
