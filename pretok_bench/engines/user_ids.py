"""`ids:MODULE:FUNCTION`: the user's tokenizer library, which loads a tokenizer.json and encodes."""

from pretok_bench.engines.encoders.probed import UsersLibrary
from pretok_bench.engines.protocol import Engine


def load(target: str) -> Engine:
    return UsersLibrary(target)
