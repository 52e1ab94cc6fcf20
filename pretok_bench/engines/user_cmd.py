"""`cmd:COMMAND`: the user's program, which answers each line of JSON with another."""

import contextlib
import json
import shlex
import shutil
import subprocess
import threading
from collections.abc import Sequence

from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.engines.registry import EngineError
from pretok_bench.models.chain import Model
from pretok_bench.workers.process import describe_exit
from pretok_bench.workers.runners import ManyTextSplitter
from pretok_bench.workers.serve import CallError

# A piece of one character may be written as two \u escapes, with quotes, a comma and spaces.
_REPLY_BYTES_PER_CHARACTER = 32
_REPLY_SLACK_BYTES = 4096
_PATIENCE_S = 2.0


class Command(Engine):
    """One process serves batch after batch, unless it holds its answers back until its input ends."""

    ranked = False

    def __init__(self, argv: list[str]) -> None:
        self._argv = argv
        self._idle: subprocess.Popen[bytes] | None = None
        self._holds_answers_back = False
        self._turn = threading.Lock()

    def settings(self) -> str:
        return "command; checked, not timed"

    def compile(self, model: Model, *, as_written: bool = False) -> PythonSplitter:
        return ManyTextSplitter(split=lambda text: self._split_many([text])[0], split_many=self._split_many)

    def _split_many(self, texts: Sequence[str]) -> list[list[str]]:
        with self._turn:
            child = self._idle or subprocess.Popen(self._argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._idle = None
            answered = threading.Event()
            writer = threading.Thread(target=self._send, args=(child, texts, answered), daemon=True)
            writer.start()
            try:
                answers = [_read_answer(child, text) for text in texts]
                answered.set()
                writer.join()
                self._idle = None if self._holds_answers_back else child
                return answers
            finally:
                answered.set()
                if not self._idle:
                    child.kill()
                    child.wait()

    def _send(
        self, child: "subprocess.Popen[bytes]", texts: Sequence[str], answered: threading.Event
    ) -> None:
        assert child.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            child.stdin.writelines(json.dumps(text).encode() + b"\n" for text in texts)
            child.stdin.flush()
            if self._holds_answers_back or not answered.wait(_PATIENCE_S):
                self._holds_answers_back = True
                child.stdin.close()


def _read_answer(child: "subprocess.Popen[bytes]", text: str) -> list[str]:
    assert child.stdout is not None
    line = child.stdout.readline(_REPLY_SLACK_BYTES + _REPLY_BYTES_PER_CHARACTER * len(text))
    if not line:
        raise CallError("error", f"the command {describe_exit(child.wait())} without an answer")
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(pieces := json.loads(line), list):
            return pieces
    shown = line[:60].decode(errors="replace").strip()
    raise CallError("error", f"the command printed {shown!r}, not a JSON list of pieces")


def load(target: str) -> Engine:
    argv = shlex.split(target)
    if not shutil.which(argv[0]):
        raise EngineError(f"{argv[0]} is not a program that can be run (no shell is used)")
    return Command(argv)
