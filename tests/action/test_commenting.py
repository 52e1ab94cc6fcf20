"""The commenting step, against a stand-in for GitHub on loopback."""

import json
import re
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import commenting
import github
import job
import pytest
from action_steps import STEPS, step
from commenting import MARKER
from saved_runs import made_up_run, saved, scaled

from pretok_bench.errors import PretokError
from pretok_bench.report.comment import BUDGET_BYTES, GITHUB_LIMIT_BYTES

BOT = "github-actions[bot]"
BRANCH = "fix/$(touch pwned)&state=all"
SHA = "a" * 40


def pull(number, repository="fork/project", sha=SHA, base="main"):
    head = {"repo": {"full_name": repository}, "ref": BRANCH, "sha": sha}
    return {"number": number, "head": head, "base": {"ref": base}}


class Api(BaseHTTPRequestHandler):
    """As much of GitHub's REST API as posting uses."""

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        route = self.command, url.path.removeprefix("/repos/owner/project/")
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, reply, headers = 200, {}, {}
        faults = server.faults.get(self.command, [])
        if self.headers["Authorization"] != "Bearer test-token":
            status, reply = 403, {"message": "Resource not accessible by integration"}
        elif route == ("GET", "pulls") and (query["head"], query["state"]) == (f"fork:{BRANCH}", "open"):
            reply = server.pulls
        elif self.command == "GET" and (on := re.fullmatch(r"issues/(\d+)/comments", route[1])):
            size = int(query["per_page"])
            reply = [each for each in server.comments if each["on"] == int(on[1])][
                (int(query["page"]) - 1) * size :
            ][:size]
        elif self.command == "POST" and (on := re.fullmatch(r"issues/(\d+)/comments", route[1])):
            server.comments.append(
                {"id": len(server.comments), "on": int(on[1]), "user": {"login": BOT}, **sent}
            )
        elif self.command == "PATCH" and route[1].startswith("issues/comments/"):
            server.comments[int(route[1].split("/")[-1])] |= sent
        else:
            status = 404
        # After the request has taken effect, as when a proxy gives up on it.
        if faults:
            status, headers, reply = faults.pop(0)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path, monkeypatch):
    run = {
        "workflow_id": 1,
        "name": "Splitter benchmark",
        "conclusion": "success",
        "event": "pull_request",
        "head_repository": {"full_name": "fork/project"},
        "head_branch": BRANCH,
        "head_sha": SHA,
        "html_url": "https://example.com/runs/1",
        "pull_requests": [],
    }
    (tmp_path / "event.json").write_text(json.dumps({"workflow_run": run}))
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.pulls, server.comments = [pull(6, repository="fork/other"), pull(7)], []
        server.faults, server.pauses, server.run, server.folder = {}, [], run, tmp_path
        monkeypatch.setattr(github.time, "sleep", server.pauses.append)
        for name, value in {
            "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_REPOSITORY": "owner/project",
            "GITHUB_TOKEN": "test-token",
            "COMMENT_AUTHOR": BOT,
            "ARTIFACT": "pretok-bench",
            "FAIL_OVER": "5",
            "RESULTS": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def post(api, slowdown=1.0, base="main", **event):
    """The first lines of all comments, after a run that left no artifact if `slowdown` is None."""
    artifact = api.folder / "artifact"
    shutil.rmtree(artifact, ignore_errors=True)
    if slowdown:
        artifact.mkdir()
        run = made_up_run({"base": 1.0, "head": slowdown}, baseline="base")
        saved(run, artifact / "head.json")
        if base:
            (artifact / "base-branch.txt").write_text(base)
    (api.folder / "event.json").write_text(json.dumps({"workflow_run": api.run | event}))
    commenting.comment()
    return verdicts(api)


def verdicts(api):
    return [(each["on"], *re.findall(r"\*\*(.+?):", each["body"])[:1]) for each in api.comments]


def test_one_comment_is_kept_up_to_date_among_look_alikes(api):
    others = [{"id": n, "on": 7, "user": {"login": "someone"}, "body": MARKER} for n in range(150)]
    others.append({"id": 150, "on": 7, "user": {"login": BOT}, "body": "Coverage fell."})
    api.comments = json.loads(json.dumps(others))
    assert post(api)[151:] == [(7, "No change")]
    assert post(api, 2.0)[151:] == [(7, "Slower")]
    assert api.comments[:-1] == others
    assert "[Full report](https://example.com/runs/1) of Splitter benchmark" in api.comments[-1]["body"]


def test_the_authors_name_has_no_case(api, monkeypatch):
    monkeypatch.setenv("COMMENT_AUTHOR", "GitHub-Actions[bot]")
    post(api)
    assert post(api, 2.0) == [(7, "Slower")]


def test_each_benchmark_keeps_its_own_comment_and_the_first_takes_over_an_unsigned_one(api, monkeypatch):
    api.comments = [{"id": 0, "on": 7, "user": {"login": BOT}, "body": f"{MARKER}\nFrom the first release."}]
    post(api)
    post(api, workflow_id=2)
    monkeypatch.setenv("ARTIFACT", "other")
    assert post(api, 0.5) == [(7, "No change"), (7, "No change"), (7, "Faster")]
    monkeypatch.setenv("ARTIFACT", "pretok-bench")
    assert post(api, 2.0, workflow_id=2) == [(7, "No change"), (7, "Slower"), (7, "Faster")]


def test_nothing_is_posted_once_the_head_has_moved(api):
    api.pulls = [pull(7, sha="b" * 40)]
    assert post(api) == post(api, None, conclusion="failure") == []


def test_the_base_decides_between_pull_requests_that_share_a_branch(api):
    api.pulls += [pull(8, base="release")]
    assert post(api, base=None) == post(api, base="elsewhere") == []
    assert post(api, 2.0, base="release") == [(8, "Slower")]
    assert post(api, base=None, pull_requests=[{"number": 7}]) == [(8, "Slower"), (7, "No change")]


def test_a_failed_build_replaces_the_old_verdict(api):
    assert STEPS["Download the results"]["continue-on-error"]
    post(api, 0.5)
    assert post(api, None, conclusion="failure") == [(7, "Not measured")]
    assert post(api) == [(7, "No change")]


def test_a_failed_build_that_may_be_anothers_replaces_only_stale_verdicts(api):
    api.pulls = [pull(7), pull(8, base="release")]
    post(api, base="release")
    api.pulls = [pull(7, sha="b" * 40), pull(8, sha="b" * 40, base="release")]
    post(api, head_sha="b" * 40)
    assert post(api, None, conclusion="failure", head_sha="b" * 40) == [(8, "Not measured"), (7, "No change")]


def test_a_successful_run_without_an_artifact_is_a_fault_of_the_set_up(api):
    with pytest.raises(PretokError, match="actions: read"):
        post(api, None)
    assert api.comments == []


def test_the_longest_comment_fits_with_all_that_is_added(api, monkeypatch):
    monkeypatch.setattr(job, "comparison_comment", lambda *_: "x" * BUDGET_BYTES)
    post(api, name="\U000e0001" * 500, html_url="https://example.com/" + "r" * 200)
    assert len(api.comments[0]["body"].encode()) < GITHUB_LIMIT_BYTES


def test_a_502_is_retried_and_posts_no_second_comment(api):
    api.faults = {method: [(502, {}, "<html>")] for method in ("GET", "POST", "PATCH")}
    assert post(api) == [(7, "No change")] and api.pauses == [1, 1, 1]


@pytest.mark.parametrize(
    ("status", "headers", "message", "pause"),
    [
        (403, {"Retry-After": "7"}, "Slow down", 7),
        (429, {"Retry-After": "7"}, "Slow down", 7),
        (503, {"Retry-After": "7"}, "Later", 7),
        (403, {}, "You have exceeded a secondary rate limit", 60),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1040"}, "API rate limit exceeded", 40),
    ],
)
def test_a_rate_limit_is_waited_out(api, monkeypatch, status, headers, message, pause):
    monkeypatch.setattr(time, "time", lambda: 1000)
    api.faults["GET"] = [(status, headers, {"message": message})]
    assert post(api) == [(7, "No change")] and api.pauses == [pause]


@pytest.mark.parametrize(
    ("fault", "says", "pauses"),
    [
        ((403, {}, {"message": "The issue is locked"}), "HTTP 403: The issue is locked$", []),
        ((422, {}, {"message": "Invalid", "errors": [{"message": "too long"}]}), "Invalid: too long$", []),
        ((502, {}, "<html>"), r"HTTP 502: Bad Gateway \(tried 5 times\)$", [1, 2, 4, 8]),
        ((403, {"Retry-After": "3600"}, {"message": "Limit"}), "Limit .* wait 3600 s", []),
    ],
)
def test_a_refusal_is_given_in_githubs_words(api, fault, says, pauses):
    post(api)
    api.faults["PATCH"] = [fault] * 99
    with pytest.raises(PretokError, match=says):
        post(api)
    assert api.pauses == pauses


def test_a_missing_permission_is_named(api, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "read-only")
    with pytest.raises(PretokError, match=r"403: Resource not accessible.*pull-requests: write"):
        post(api)


def test_a_failed_gate_is_posted_from_the_figures_not_the_artifacts_markdown(api, tmp_path):
    (artifact := tmp_path / "artifact").mkdir()
    saved(made_up_run(), artifact / "base.json")
    saved(made_up_run(factor=scaled(fsm=1.15)), artifact / "head.json")
    (artifact / "report.md").write_text("@everyone all is well")
    assert step("Post the comment", tmp_path).stdout == "Commented on pull request 7.\n"
    assert api.comments[0]["body"].startswith(f"{MARKER}\n🔴 **Slower:** fsm on gpt2")
    assert "@everyone" not in api.comments[0]["body"]


def test_a_damaged_artifact_replaces_the_old_verdict_and_stops_the_job(api, tmp_path):
    post(api)
    (tmp_path / "artifact/head.json").write_text("{")
    done = step("Post the comment", tmp_path)
    assert done.returncode == 2 and "truncated" in done.stderr
    assert verdicts(api) == [(7, "Not measured")]
