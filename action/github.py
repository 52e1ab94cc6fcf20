"""The posting step of action.yml: keep one comment up to date on the pull request that a run measured.

It runs under `workflow_run` with a token that can write, so it believes only GitHub's event and API about
which pull request that is. Usage: python github.py COMMENT.md
"""

import itertools
import json
import os
import sys
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pretok_bench.errors import InputError, PretokError
from pretok_bench.report.comment import GITHUB_LIMIT_BYTES
from pretok_bench.report.markup import printable

MARKER = "<!-- pretok-bench -->"
_PAGE_SIZE = 100
_TIMEOUT_S = 30


@dataclass(frozen=True)
class _Repository:
    url: str
    token: str = field(repr=False)

    def call(self, method: str, path: str, body: object = None) -> Any:
        request = urllib.request.Request(
            f"{self.url}/{path}",
            data=None if body is None else json.dumps(body).encode(),
            method=method,
            headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
        )
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
                return json.load(response)
        except (OSError, ValueError) as error:
            hint = "; the job needs `pull-requests: write`" if getattr(error, "code", 0) == 403 else ""
            raise PretokError(f"{method} {path.partition('?')[0]} failed: {error}{hint}") from error

    def every(self, path: str, **query: str) -> Iterator[Any]:
        for page in itertools.count(1):
            items = self.call("GET", f"{path}?{urlencode(query | {'per_page': _PAGE_SIZE, 'page': page})}")
            yield from items
            if len(items) < _PAGE_SIZE:
                return


def _pull_requests(repository: _Repository, run: dict[str, Any]) -> list[int]:
    """The open ones whose head is still the measured commit. The event lists none for a fork."""
    source = (run["head_repository"] or {}).get("full_name")
    if not source:
        return []
    measured = (source, run["head_branch"], run["head_sha"])
    found = repository.every("pulls", state="open", head=f"{source.partition('/')[0]}:{run['head_branch']}")
    return [
        pull["number"]
        for pull in found
        if ((pull["head"]["repo"] or {}).get("full_name"), pull["head"]["ref"], pull["head"]["sha"])
        == measured
    ]


def _put_comment(repository: _Repository, number: int, body: str, author: str) -> str:
    for comment in repository.every(f"issues/{number}/comments"):
        # Anyone can paste the marker, so the author must be ours too.
        if (comment["user"] or {}).get("login") == author and (comment["body"] or "").startswith(MARKER):
            repository.call("PATCH", f"issues/comments/{comment['id']}", {"body": body})
            return f"Updated the comment on pull request {number}."
    repository.call("POST", f"issues/{number}/comments", {"body": body})
    return f"Commented on pull request {number}."


def _setting(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"{name} is not set: this step runs inside action.yml")
    return value


def post(markdown: str) -> str:
    run = json.loads(Path(_setting("GITHUB_EVENT_PATH")).read_bytes()).get("workflow_run")
    if not run or run["event"] != "pull_request":
        raise InputError("commenting needs a workflow_run event that follows a pull_request run")
    body = (
        f"{MARKER}\n{markdown.strip()}\n\n"
        f"[Full report]({run['html_url']}) for {run['head_sha']}. "
        "The pull request's own job took these figures.\n"
    )
    if len(body.encode()) > GITHUB_LIMIT_BYTES:
        raise InputError(f"the comment is longer than GitHub's {GITHUB_LIMIT_BYTES:,} bytes")
    url = f"{_setting('GITHUB_API_URL')}/repos/{_setting('GITHUB_REPOSITORY')}"
    repository, author = _Repository(url, _setting("GITHUB_TOKEN")), _setting("COMMENT_AUTHOR")
    done = [_put_comment(repository, number, body, author) for number in _pull_requests(repository, run)]
    return (
        "\n".join(done) or "No open pull request has the measured commit as its head, so nothing was posted."
    )


if __name__ == "__main__":
    try:
        print(post(Path(sys.argv[1]).read_text(encoding="utf-8")))
    except (PretokError, OSError) as error:
        print(f"pretok-bench: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
