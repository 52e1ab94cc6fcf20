"""`cmd:COMMAND`: the user's program, which answers each line of JSON with another."""

import contextlib
import json
import shlex
import shutil
import subprocess
import threading

from pretok_bench.engines.process import describe_exit
from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.engines.registry import EngineError
from pretok_bench.engines.serve import CallError
from pretok_bench.models.chain import Model

# A piece of one character may be written as two \u escapes, with quotes, a comma and spaces.
_REPLY_BYTES_PER_CHARACTER = 32
_PIPE_BYTES = 4096


class Command(Engine):
    ranked = False

    def __init__(self, argv: list[str]) -> None:
        self._argv = argv
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def settings(self) -> str:
        return "command; checked, not timed"

    def compile(self, model: Model, *, as_written: bool = False) -> PythonSplitter:
        return PythonSplitter(split=self._split)

    def _split(self, text: str) -> list[str]:
        with self._turn:
            child = self._child or subprocess.Popen(self._argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._child = None
            try:
                pieces = _ask(child, text)
            except CallError:
                # It may be out of step with its input, so the next text gets a new one.
                child.kill()
                child.wait()
                raise
            self._child = child
            return pieces


def _ask(child: "subprocess.Popen[bytes]", text: str) -> list[str]:
    assert child.stdout is not None
    request = json.dumps(text).encode() + b"\n"
    if len(request) <= _PIPE_BYTES:
        _send(child, request)
    else:
        # A program that answers as it reads would otherwise wait for us while we wait for it.
        threading.Thread(target=_send, args=(child, request), daemon=True).start()
    line = child.stdout.readline(_PIPE_BYTES + _REPLY_BYTES_PER_CHARACTER * len(text))
    if not line:
        raise CallError("error", f"the command {describe_exit(child.wait())} without an answer")
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(pieces := json.loads(line), list):
            return pieces
    shown = line[:60].decode(errors="replace").strip()
    raise CallError("error", f"the command printed {shown!r}, not a JSON list of pieces")


def _send(child: "subprocess.Popen[bytes]", request: bytes) -> None:
    assert child.stdin is not None
    with contextlib.suppress(BrokenPipeError):
        child.stdin.write(request)
        child.stdin.flush()


def load(target: str) -> Engine:
    argv = shlex.split(target)
    if not shutil.which(argv[0]):
        raise EngineError(f"{argv[0]} is not a program that can be run")
    return Command(argv)
