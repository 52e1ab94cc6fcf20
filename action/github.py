"""As much of GitHub's REST API as commenting needs, with the retries that GitHub asks for."""

import itertools
import json
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode

from pretok_bench.errors import PretokError

T = TypeVar("T")

_PAGE_SIZE = 100
_TIMEOUT_S = 30
_ATTEMPTS = 5
_MAX_WAITING_S = 300
_UNSTATED_LIMIT_S = 60
"""What GitHub asks for after a secondary rate limit that names no time."""
_MAX_MESSAGE = 300


class GitHubError(PretokError):
    def __init__(self, message: str, wait_s: float | None) -> None:
        super().__init__(message)
        self.wait_s = wait_s
        """The least pause before another try, or None if none would help."""


def retrying(attempt: Callable[[], T]) -> T:
    waited_s, number = 0.0, 1
    while True:
        try:
            return attempt()
        except GitHubError as error:
            if error.wait_s is None:
                raise
            pause_s = max(error.wait_s, 2 ** (number - 1))
            # Not a GitHubError, or an enclosing `retrying` would start all over.
            if number == _ATTEMPTS:
                raise PretokError(f"{error} (tried {number} times)") from error
            if waited_s + pause_s > _MAX_WAITING_S:
                raise PretokError(
                    f"{error} (GitHub asks to wait {pause_s:.0f} s, which is too long)"
                ) from error
        time.sleep(pause_s)
        waited_s, number = waited_s + pause_s, number + 1


@dataclass(frozen=True)
class Repository:
    url: str
    token: str = field(repr=False)

    def call_once(self, method: str, path: str, body: object = None) -> Any:
        request = urllib.request.Request(
            f"{self.url}/{path}",
            data=None if body is None else json.dumps(body).encode(),
            method=method,
            headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        )
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        failed = f"{method} {path.partition('?')[0]} failed"
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
                return json.load(response)
        except HTTPError as error:
            message = _message(error)
            wait_s = _wait_s(error, message)
            if error.code == 403 and "not accessible by" in message:
                message += "; the job needs `pull-requests: write`"
            raise GitHubError(f"{failed}: HTTP {error.code}: {message}", wait_s) from error
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise GitHubError(f"{failed}: {error}", wait_s=0) from error

    def call(self, method: str, path: str, body: object = None) -> Any:
        """For a request that does no harm if it takes effect twice."""
        return retrying(lambda: self.call_once(method, path, body))

    def every(self, path: str, **query: str) -> Iterator[Any]:
        for page in itertools.count(1):
            items = self.call("GET", f"{path}?{urlencode(query | {'per_page': _PAGE_SIZE, 'page': page})}")
            yield from items
            if len(items) < _PAGE_SIZE:
                return


def _message(error: HTTPError) -> str:
    """GitHub's own words. A proxy in front of it answers in HTML, which says no more than the status."""
    try:
        answer = json.load(error)
        details = [
            each.get("message") if isinstance(each, dict) else each for each in answer.get("errors", ())
        ]
        return ": ".join(str(part) for part in [answer["message"], *details] if part)[:_MAX_MESSAGE]
    except (OSError, HTTPException, ValueError, KeyError, TypeError, AttributeError):
        return str(error.reason)


def _wait_s(error: HTTPError, message: str) -> float | None:
    if error.code < 500 and error.code not in (403, 429):
        return None
    if (stated := error.headers.get("Retry-After", "")).isdecimal():
        return float(stated)
    reset = error.headers.get("X-RateLimit-Reset", "")
    if error.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(float(reset) - time.time(), 0)
    if error.code == 429 or "rate limit" in message.lower():
        return _UNSTATED_LIMIT_S
    return 0 if error.code >= 500 else None
