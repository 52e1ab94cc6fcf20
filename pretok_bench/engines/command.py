"""`cmd:COMMAND`: the user's program, which answers each line of JSON with another."""

import contextlib
import json
import math
import os
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pretok_bench.engines.protocol import BatchSplitter, Engine
from pretok_bench.engines.spec import EngineSpec, NotFoundError
from pretok_bench.errors import CallError, EngineError, describe_exit
from pretok_bench.models.chain import Model

# A piece of one character may be written as two \u escapes, with quotes, a comma and spaces.
_REPLY_BYTES_PER_CHARACTER = 32
_REPLY_SLACK_BYTES = 4096
_PATIENCE_S = 2.0
_CORES = os.sched_getaffinity(os.getppid()) if hasattr(os, "sched_getaffinity") else None
_FIRST_HELD_TEXTS = 1_000
_WARM_UP_S = 1.0
_MAX_WARM_UP_S = 600
_MAX_HALVES_OF_WARM_UP = 10
_STILL_WARMING = 0.9
_WARM_UP_CALL_NS = 2_000_000
# Other texts take other branches, on which a JIT compiles anew.
_LATER_WARM_UP_SHARE = 0.1


class _Child:
    """One run of the program."""

    def __init__(self, argv: list[str], greeting: dict[str, Any]) -> None:
        self.greeting = greeting
        """Its first line, or that of an earlier run. A program that greets answers each line at once."""
        self.input_is_closed = False
        self.loaded: Sequence[str] | None = None
        """The texts that it times."""
        self._process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._lines_read = 0
        # A JIT compiles on threads of its own, which the worker's one core would starve.
        if _CORES:
            with contextlib.suppress(OSError):
                os.sched_setaffinity(self._process.pid, _CORES)

    def split(
        self, texts: Sequence[str], closes_input: bool, on_text: Callable[[], object]
    ) -> list[list[str]]:
        answered = threading.Event()
        writer = threading.Thread(target=self._send_all, args=(texts, closes_input, answered), daemon=True)
        writer.start()
        answers = []
        try:
            for text in texts:
                answers.append(self._read(list, "a JSON list of pieces", len(text)))
                on_text()
        finally:
            answered.set()
        writer.join()
        return answers

    def time(self, texts: Sequence[str], loops: int) -> tuple[int, int]:
        if texts is not self.loaded:
            self._send([{"texts": texts}])
            self.loaded = texts
        self._send([{"loops": loops}])
        answer = self._read(dict, 'a JSON object with "pieces" and "ns"')
        pieces, elapsed_ns = answer.get("pieces"), answer.get("ns")
        if type(pieces) is not int or type(elapsed_ns) not in (int, float) or not 0 <= elapsed_ns < 1e18:
            raise CallError("error", f'the command answered {answer!r:.60}, not its "pieces" and "ns"')
        return pieces, int(elapsed_ns)

    def warm_up(self, texts: Sequence[str], seconds: float) -> None:
        """For at least that long after the program has started, and then while it still gets faster."""
        self.time(texts, 1)
        passes, best_ns = 1, math.inf
        for _ in range(_MAX_HALVES_OF_WARM_UP):
            best_before_ns, end = best_ns, time.monotonic() + seconds / 2
            while time.monotonic() < end:
                elapsed_ns = self.time(texts, passes)[1]
                best_ns = min(best_ns, elapsed_ns / passes)
                if elapsed_ns < _WARM_UP_CALL_NS and passes < 1 << 20:
                    passes *= 2
            if best_ns >= _STILL_WARMING * best_before_ns:
                return

    def end(self) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, requests: Iterable[object]) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.writelines(json.dumps(request).encode() + b"\n" for request in requests)
            self._process.stdin.flush()

    def _send_all(self, texts: Sequence[str], closes_input: bool, answered: threading.Event) -> None:
        assert self._process.stdin is not None
        self._send(texts)
        while not closes_input:
            lines_read = self._lines_read
            if answered.wait(_PATIENCE_S):
                return
            closes_input = lines_read == self._lines_read and not self.greeting
        self.input_is_closed = True
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()

    def _read(self, expected: type, what: str, characters: int = 0) -> Any:
        assert self._process.stdout is not None
        line = self._process.stdout.readline(_REPLY_SLACK_BYTES + _REPLY_BYTES_PER_CHARACTER * characters)
        if not line:
            raise CallError("error", f"the command {describe_exit(self._process.wait())} without an answer")
        self._lines_read += 1
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if self._lines_read == 1 and isinstance(answer, dict) and answer.keys() & {"timed", "unsupported"}:
            if "unsupported" in answer:
                raise CallError("unsupported", f"{answer['unsupported']!s:.200}")
            self.greeting = answer
            return self._read(expected, what, characters)
        if not isinstance(answer, expected):
            shown = line[:60].decode(errors="replace").strip()
            raise CallError("error", f"the command printed {shown!r}, not {what}")
        return answer


class Command(Engine):
    """One process serves batch after batch, unless it holds its answers back until its input ends."""

    ranked = False

    def __init__(self, spec: EngineSpec) -> None:
        try:
            self._argv = shlex.split(spec.target)
        except ValueError as error:
            raise EngineError(f"cannot split the command into words: {error}") from error
        program = self._argv[0]
        if not shutil.which(program):
            raise NotFoundError(program, f"{program} is not a program that can be run (no shell is used)")
        self._idle: _Child | None = None
        self._greeting: dict[str, Any] = {}
        self._held_texts = 0
        """If it holds its answers back, how many texts it gets at once. It is silent for all of them."""
        self._turn = threading.Lock()

    def version(self) -> str:
        return f"{self._greeting.get('version', '')!s:.100}"

    def settings(self) -> str:
        if not self.ranked:
            return "command; checked, not timed"
        settings = f"command; times itself after at least {self._warm_up_s():g} s of warm-up"
        return f"{settings}; {self._greeting.get('settings', '')!s:.200}".removesuffix("; ")

    def source(self) -> str:
        return shlex.join(self._argv)

    def compile(self, model: Model, *, as_written: bool = False) -> BatchSplitter:
        return BatchSplitter(self._split, self._time)

    def _split(self, texts: Sequence[str], on_text: Callable[[], object]) -> list[list[str]]:
        answers: list[list[str]] = []
        with self._turn:
            while len(answers) < len(texts):
                some, start = texts[len(answers) :][: self._held_texts or None], time.monotonic()
                answers += self._split_some(some, on_text)
                if len(some) == self._held_texts and time.monotonic() - start < _PATIENCE_S / 2:
                    self._held_texts *= 4
        return answers

    def _split_some(self, texts: Sequence[str], on_text: Callable[[], object]) -> list[list[str]]:
        child, self._idle = self._idle or _Child(self._argv, self._greeting), None
        try:
            answers = child.split(texts, bool(self._held_texts), on_text)
            self._idle = None if child.input_is_closed else child
        finally:
            if not self._idle:
                child.end()
        if child.greeting:
            # It was only slow to start.
            self._greeting, self._held_texts = child.greeting, 0
            self.ranked = child.greeting.get("timed") is True
        elif child.input_is_closed:
            self._held_texts = self._held_texts or _FIRST_HELD_TEXTS
        return answers

    def _time(self, texts: Sequence[str], loops: int) -> tuple[int, int]:
        if not self.ranked:
            # Only `stress` asks, to which the cost of the pipe matters little.
            start_ns = time.perf_counter_ns()
            for _ in range(loops):
                answers = self._split(texts, on_text=lambda: None)
            return sum(map(len, answers)), time.perf_counter_ns() - start_ns
        if threading.current_thread() is not threading.main_thread():
            raise CallError("unsupported", "a command is timed on one thread only")
        child, self._idle = self._idle or _Child(self._argv, self._greeting), None
        try:
            if texts is not child.loaded:
                share = 1 if child.loaded is None else _LATER_WARM_UP_SHARE
                child.warm_up(texts, share * self._warm_up_s())
            timed = child.time(texts, loops)
            self._idle = child
        finally:
            if not self._idle:
                child.end()
        return timed

    def _warm_up_s(self) -> float:
        seconds = self._greeting.get("warm_up", _WARM_UP_S)
        if type(seconds) not in (int, float) or not 0 <= seconds <= _MAX_WARM_UP_S:
            raise CallError("error", f'"warm_up" must be from 0 to {_MAX_WARM_UP_S} seconds')
        return float(seconds)
