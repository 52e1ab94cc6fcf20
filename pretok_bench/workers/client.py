"""The one client of worker processes, with the rules for timeouts and for starting anew."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from pretok_bench.errors import NoVerdictError
from pretok_bench.workers.process import OutOfTimeError, WorkerProcess
from pretok_bench.workers.serve import OUT_OF_MEMORY, CallError

__all__ = ["DEFAULT_TIMEOUT_S", "CallError", "Client", "OutOfTimeError"]

DEFAULT_TIMEOUT_S = 10.0
_SETUP_TIMEOUT_S = 120.0
# The timeout holds for each started megabyte, so that a slow engine on a long text is no hang.
_BYTES_PER_TIMEOUT = 1_000_000
# A timed pass gives no sign of life, which would be on its clock. It may take this many checked passes.
_PATIENCE_IN_PASSES = 3
_MOST_TIMEOUTS_IN_A_ROW = 2


class Client:
    """Use it as a context manager, from one thread at a time.

    A call raises CallError when the worker fails, and times out when the worker finishes no text for
    `timeout` seconds. After a crash or a hang, the next call gets a new process in the same state.
    """

    def __init__(
        self, name: str, argv: Sequence[str], timeout: float, env: Mapping[str, str] | None = None
    ) -> None:
        self.timeout = timeout
        self.deadline = math.inf
        """By `time.monotonic`. A call that is not answered by then raises OutOfTimeError."""
        self.gives_up = True
        """Whether texts are refused after two timeouts in a row."""
        self.may_run_out = False
        """Whether running out of memory fails only the call, as a limit of the engine."""
        self._name, self._argv, self._env = name, argv, env
        self._state: dict[str, tuple[object, ...]] = {}
        self._cores: Collection[int] = ()
        self._size_bytes = self._timeouts = 0
        self._checked_pass_s = 0.0
        self._is_closed = False
        # Started here and awaited later, so that several workers start side by side.
        self._process = WorkerProcess(argv, env)

    def pin(self, cores: Collection[int]) -> None:
        self._cores = cores
        if self._process.alive:
            self._process.pin(cores)

    def peak_rss_bytes(self) -> int:
        """Of the process so far."""
        return int(self._ask("peak_rss_bytes"))

    def close(self) -> None:
        self._is_closed = True
        self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, method: str, *args: object) -> Any:
        """A call that runs over no texts."""
        return self._call(method, args, max(self.timeout, _SETUP_TIMEOUT_S))

    def _set_up(self, method: str, *args: object) -> Any:
        """A call that changes the worker's state. A new process is given the last one of each method."""
        self._state.pop(method, None)
        answer = self._ask(method, *args)
        self._state[method] = args
        return answer

    def _feed(self, method: str, *args: object, size_bytes: int) -> None:
        """Sets the texts that `_check` and `_time` run over."""
        self._refuse_if_given_up()
        self._size_bytes, self._checked_pass_s = size_bytes, 0.0
        self._set_up(method, *args)

    def _check(self, method: str, *args: object) -> Any:
        """A pass over the texts, in which the worker reports its progress."""
        self._revive()
        start = time.monotonic()
        answer = self._pass(method, args, 0.0)
        self._checked_pass_s = time.monotonic() - start
        return answer

    def _time(self, method: str, loops: int, warm_ups: int) -> Any:
        return self._pass(method, (loops, warm_ups), _PATIENCE_IN_PASSES * self._checked_pass_s)

    def _pass(self, method: str, args: tuple[object, ...], extra_s: float) -> Any:
        self._refuse_if_given_up()
        silence_s = self.timeout * (1 + self._size_bytes // _BYTES_PER_TIMEOUT) + extra_s
        timeouts, self._timeouts = self._timeouts, 0
        try:
            return self._call(method, args, silence_s)
        except CallError as error:
            self._timeouts = timeouts + 1 if error.status == "timeout" else 0
            raise

    def _call(self, method: str, args: tuple[object, ...], silence_s: float) -> Any:
        self._revive()
        try:
            answer = self._process.call(method, *args, silence_s=silence_s, deadline=self.deadline)
        except CallError as error:
            self._refuse_if_forked()
            if error.status != OUT_OF_MEMORY:
                raise
            if self.may_run_out:
                raise CallError("error", OUT_OF_MEMORY) from None
            raise NoVerdictError(
                f"engine {self._name!r} ran out of memory; give it more, or a smaller input"
            ) from None
        self._refuse_if_forked()
        return answer

    def _refuse_if_forked(self) -> None:
        if self._process.has_forked:
            self.close()
            raise NoVerdictError(
                f"engine {self._name!r} forks, and the child returns from the call too; "
                "end the child with os._exit() or _exit()"
            )

    def _revive(self) -> None:
        if self._process.alive:
            return
        if self._is_closed:
            raise CallError("error", "its process has ended")
        self._process = WorkerProcess(self._argv, self._env)
        if self._cores:
            self._process.pin(self._cores)
        try:
            for method, args in self._state.items():
                self._ask(method, *args)
        except CallError:
            self._process.close()
            raise

    def _refuse_if_given_up(self) -> None:
        if self.gives_up and self._timeouts >= _MOST_TIMEOUTS_IN_A_ROW:
            raise CallError("timeout", f"not run after {_MOST_TIMEOUTS_IN_A_ROW} timeouts in a row")
