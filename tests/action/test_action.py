"""The shell steps of action.yml, run as a runner would run them, and posting to a stand-in on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import github
import pytest
import yaml
from saved_runs import made_up_run, saved, scaled

from pretok_bench.errors import PretokError
from pretok_bench.report.comment import BUDGET_BYTES

ROOT = Path(__file__).resolve().parents[2]
STEPS = {step["name"]: step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
BOT = "github-actions[bot]"
BRANCH = "fix/$(touch pwned)&state=all"
SHA = "a" * 40


def pull(number, repository="fork/project", sha=SHA):
    return {"number": number, "head": {"repo": {"full_name": repository}, "ref": BRANCH, "sha": sha}}


class Api(BaseHTTPRequestHandler):
    """As much of GitHub's REST API as posting uses."""

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        route = self.command, url.path.removeprefix("/repos/owner/project/")
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, reply = 200, {}
        if self.headers["Authorization"] != "Bearer test-token":
            status = 403
        elif route == ("GET", "pulls") and (query["head"], query["state"]) == (f"fork:{BRANCH}", "open"):
            reply = server.pulls
        elif route == ("GET", "issues/7/comments"):
            size = int(query["per_page"])
            reply = server.comments[(int(query["page"]) - 1) * size :][:size]
        elif route == ("POST", "issues/7/comments"):
            server.comments.append({"id": len(server.comments), "user": {"login": BOT}, **sent})
        elif self.command == "PATCH" and route[1].startswith("issues/comments/"):
            server.comments[int(route[1].split("/")[-1])] |= sent
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path, monkeypatch):
    run = {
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
        for name, value in {
            "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_REPOSITORY": "owner/project",
            "GITHUB_TOKEN": "test-token",
            "COMMENT_AUTHOR": BOT,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def step(name, folder, **env):
    env = os.environ | {"RESULTS": str(folder), "FAIL_OVER": "5", "GITHUB_ACTION_PATH": str(ROOT), **env}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_one_comment_is_kept_up_to_date_among_look_alikes(api):
    others = [{"id": n, "user": {"login": "someone"}, "body": github.MARKER} for n in range(150)]
    others.append({"id": 150, "user": {"login": BOT}, "body": "Coverage fell."})
    api.comments = json.loads(json.dumps(others))
    assert github.post("first") == "Commented on pull request 7."
    assert github.post("second") == "Updated the comment on pull request 7."
    assert api.comments[:-1] == others
    assert api.comments[-1]["body"].startswith(
        f"{github.MARKER}\nsecond\n\n[Full report](https://example.com"
    )


def test_nothing_is_posted_once_the_head_has_moved(api):
    api.pulls = [pull(7, sha="b" * 40)]
    assert "nothing was posted" in github.post("stale")
    assert api.comments == []


def test_the_longest_comment_fits_with_its_marker(api):
    github.post("x" * BUDGET_BYTES)
    assert len(api.comments[0]["body"].encode()) < 65_536


def test_a_refusal_names_the_permission(api, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "read-only")
    with pytest.raises(PretokError, match=r"403.*pull-requests: write"):
        github.post("text")


def test_a_failed_gate_is_posted_from_the_figures_not_the_artifacts_markdown(api, tmp_path):
    (artifact := tmp_path / "artifact").mkdir()
    saved(made_up_run(), artifact / "base.json")
    saved(made_up_run(factor=scaled(fsm=1.15)), artifact / "head.json")
    (artifact / "report.md").write_text("@everyone all is well")
    assert step("Render the comment", tmp_path).returncode == 0
    assert step("Post the comment", tmp_path).stdout == "Commented on pull request 7.\n"
    assert api.comments[0]["body"].startswith(f"{github.MARKER}\n🔴 **Slower:** fsm on gpt2")
    assert "@everyone" not in api.comments[0]["body"]


def test_a_damaged_artifact_stops_the_job(tmp_path):
    (tmp_path / "artifact").mkdir()
    (tmp_path / "artifact/head.json").write_text("{")
    done = step("Render the comment", tmp_path)
    assert done.returncode and "truncated" in done.stderr


def test_a_wrong_splitter_reaches_the_summary_and_then_fails_the_job(tmp_path):
    (tmp_path / "wrong.py").write_text("def split(text):\n    return [text]\n")
    summary, output = tmp_path / "summary.md", tmp_path / "output"
    args = "--regex '[0-9]+|[$] `' --engine pcre2 --engine head=py:wrong:split --baseline pcre2"
    env = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_OUTPUT": str(output), "BASE_ARGS": ""}
    done = step("Measure", tmp_path, ARGS=f"{args} --fixture eng_Latn --quick", **env)
    assert done.returncode == 0, done.stderr
    assert summary.read_text().startswith("❌ **New mismatch:**") and output.read_text() == "status=1\n"
    assert step("Apply the gate", tmp_path, STATUS="1").returncode == 1


@pytest.mark.parametrize(
    ("mode", "event", "status"),
    [
        ("measure", "pull_request", 0),
        ("comment", "workflow_run", 0),
        ("measure", "pull_request_target", 2),
        ("measure", "workflow_run", 2),
        ("comment", "pull_request", 2),
    ],
)
def test_each_mode_runs_only_where_it_is_safe(tmp_path, mode, event, status):
    assert step("Check the mode", tmp_path, MODE=mode, GITHUB_EVENT_NAME=event).returncode == status


def test_no_value_is_spliced_into_a_script_and_actions_are_pinned():
    for each in STEPS.values():
        assert "${{" not in each.get("run", "")
        assert "uses" not in each or re.fullmatch(r"actions/[\w-]+@[0-9a-f]{40}", each["uses"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(tmp_path):
    """It checks an action's inputs only when the action is local, and its steps only as a workflow's."""
    (tmp_path / ".git").mkdir()
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    shutil.copy(ROOT / "action.yml", tmp_path)
    for example in (ROOT / "examples/workflows").iterdir():
        (workflows / example.name).write_text(example.read_text().replace("OWNER/pretok-bench@COMMIT", "./"))
    inputs = {
        name: {"type": "string"} for name in yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    }
    job = {"runs-on": "ubuntu-latest", "steps": [*STEPS.values()]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (workflows / "action-steps.yml").write_text(yaml.safe_dump(as_workflow))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
