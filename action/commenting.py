"""The commenting step: keep one comment for each benchmark up to date on the pull request that it measured.

It runs under `workflow_run` with a token that can write, so only GitHub's event and API can name a pull
request. The artifact can at most choose among those that they name.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import job
from github import Repository, retrying

from pretok_bench.errors import InputError
from pretok_bench.report import markup
from pretok_bench.report.comment import BUDGET_BYTES

MARKER = "<!-- pretok-bench -->"
_SIGNATURE = re.compile(r"<!-- benchmark \w+ -->$")
_MAX_BRANCH_BYTES = 1024

Json = dict[str, Any]


def comment() -> None:
    workflow_run = json.loads(Path(job.setting("GITHUB_EVENT_PATH")).read_bytes()).get("workflow_run")
    if not workflow_run or workflow_run["event"] != "pull_request":
        raise InputError("commenting needs a workflow_run event that follows a pull_request run")
    job.fail_over()  # A bad value must fail even when there is nothing to post.
    url = f"{job.setting('GITHUB_API_URL')}/repos/{job.setting('GITHUB_REPOSITORY')}"
    repository = Repository(url, job.setting("GITHUB_TOKEN"))
    poster = _Poster(repository, workflow_run, job.setting("COMMENT_AUTHOR"), job.setting("ARTIFACT"))

    folder = Path(job.setting("RESULTS"), "artifact")
    if not any(folder.glob("*.json")):
        succeeded = workflow_run.get("conclusion") == "success"
        poster.post_failure("the run left no results, as when its build fails", only_if_stale=succeeded)
        if succeeded:
            raise InputError("the run's artifact is missing: check `artifact` and `actions: read`")
        return
    try:
        markdown = job.report(folder, BUDGET_BYTES).markdown
    except InputError as error:
        poster.post_failure(markup.remark(str(error).replace(f"{folder}/", "")), _base_branch(folder))
        raise
    poster.post_results(markdown, _base_branch(folder))


def _base_branch(folder: Path) -> str:
    if not (path := folder / job.BASE_BRANCH).is_file():
        return ""
    with path.open("rb") as file:
        return file.read(_MAX_BRANCH_BYTES).decode(errors="replace")


@dataclass(frozen=True)
class _Poster:
    repository: Repository
    workflow_run: Json
    author: str
    artifact: str

    def post_results(self, markdown: str, base_branch: str) -> None:
        numbers = self._pull_requests(base_branch)
        if len(numbers) > 1:
            print("The run names no base, and fits several pull requests, so nothing was posted.")
            return
        footer = f"{self._link('Full report')} The pull request's own job took these figures."
        for number in numbers:
            self._put(number, f"{markdown.strip()}\n\n{footer}")

    def post_failure(self, cause: str, base_branch: str = "", only_if_stale: bool = False) -> None:
        """No verdict on an earlier commit may stay up as if it were on this one."""
        text = f"❌ **Not measured:** {cause}.\n\n{self._link('Log')}"
        numbers = self._pull_requests(base_branch)
        # With several, the run may have been another pull request's.
        if only_if_stale or len(numbers) > 1:
            commit = self.workflow_run["head_sha"]
            numbers = [n for n in numbers if (old := self._find(n)) and commit not in old["body"]]
        for number in numbers:
            self._put(number, text)

    def _link(self, title: str) -> str:
        benchmark = self.workflow_run.get("name") or ""
        if self.artifact != "pretok-bench":
            benchmark = f"{benchmark} ({self.artifact})".strip()
        of = f" of {markup.text(benchmark, 60)}" if benchmark else ""
        return f"[{title}]({self.workflow_run['html_url']}){of} for {self.workflow_run['head_sha']}."

    def _pull_requests(self, base_branch: str) -> list[int]:
        """The open ones whose head is still the measured commit. The event lists none for a fork."""
        run, numbers = self.workflow_run, []
        if source := (run["head_repository"] or {}).get("full_name"):
            measured = source, run["head_branch"], run["head_sha"]
            listed = {pull["number"] for pull in run.get("pull_requests") or ()}
            owner = source.partition("/")[0]
            for pull in self.repository.every("pulls", state="open", head=f"{owner}:{run['head_branch']}"):
                head = pull["head"]
                has_head = ((head["repo"] or {}).get("full_name"), head["ref"], head["sha"]) == measured
                if has_head and (not base_branch or pull["base"]["ref"] == base_branch):
                    numbers.append(pull["number"])
            numbers = [number for number in numbers if number in listed] or numbers
        if not numbers:
            print("No open pull request has the measured commit and base, so nothing was posted.")
        return numbers

    @property
    def _signature(self) -> str:
        """What tells this benchmark's comment from another's. A run's name may change with `run-name`."""
        run = self.workflow_run
        identity = json.dumps([run.get("workflow_id") or run.get("name"), self.artifact])
        return f"<!-- benchmark {hashlib.sha256(identity.encode()).hexdigest()[:16]} -->"

    def _find(self, number: int) -> Json | None:
        unsigned = None
        for each in self.repository.every(f"issues/{number}/comments"):
            login, body = (each["user"] or {}).get("login") or "", (each["body"] or "").rstrip()
            # Anyone can paste the marker, so the author must be ours too.
            if login.casefold() == self.author.casefold() and body.startswith(MARKER):
                if body.endswith(self._signature):
                    return dict(each)
                # The first release signed nothing.
                if not _SIGNATURE.search(body):
                    unsigned = unsigned or each
        return unsigned

    def _put(self, number: int, text: str) -> None:
        payload = {"body": f"{MARKER}\n{text}\n\n{self._signature}\n"}

        # A POST that answered 502 may still have taken effect, so each try looks for the comment anew.
        def attempt() -> str:
            if old := self._find(number):
                self.repository.call("PATCH", f"issues/comments/{old['id']}", payload)
                return "Updated the comment"
            self.repository.call_once("POST", f"issues/{number}/comments", payload)
            return "Commented"

        print(f"{retrying(attempt)} on pull request {number}.")
