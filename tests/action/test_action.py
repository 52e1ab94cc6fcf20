"""action.yml itself, and its measuring step."""

import json
import re
import shutil
import subprocess

import measuring
import pytest
import yaml
from action_steps import ACTION, ROOT, STEPS, step
from saved_runs import BUILDS, made_up_run, saved
from small_vocabulary import trained

from pretok_bench.errors import PretokError
from pretok_bench.results.verification import Verdict, Verification


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"):
        (tmp_path / name).touch()
        monkeypatch.setenv(name, str(tmp_path / name))
    for name, value in {"RESULTS": str(tmp_path), "FAIL_OVER": "5", "GITHUB_BASE_REF": "main"}.items():
        monkeypatch.setenv(name, value)


def fake_commands(monkeypatch, *endings):
    """Each call leaves the next run, if it is one, and exits with its status."""
    calls, left = [], iter(endings)

    def run(command):
        calls.append([*map(str, command)])
        status, result = next(left)
        if result:
            saved(result, command[-1])
        return subprocess.CompletedProcess(command, status)

    monkeypatch.setattr(subprocess, "run", run)
    return calls


def test_a_wrong_splitter_reaches_the_summary_and_then_fails_the_job(tmp_path):
    (tmp_path / "wrong.py").write_text("def split(text):\n    return [text]\n")
    for module in ("shlex", "click", "pretok_bench", "measuring"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('the pull request stood in for a module')")
    args = "--regex '[0-9]+|[$] `' --engine pcre2 --engine head=py:wrong:split --baseline pcre2"
    done = step("Measure", tmp_path, ARGS=f"{args} --fixture eng_Latn --quick")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "GITHUB_STEP_SUMMARY").read_text().startswith("❌ **New mismatch:**")
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "status=1\n"
    assert (tmp_path / "base-branch.txt").read_text() == "main"
    assert step("Apply the gate", tmp_path, STATUS="1").returncode == 1


def test_verify_alone_fails_the_job_with_its_causes(tmp_path):
    (tmp_path / "wrong.py").write_text("import re\nsplit = re.compile('[a-y]+|[^a-y]+').findall\n")
    done = step(
        "Measure", tmp_path, VERIFY_ARGS="--regex [a-z]+ --engine head=py:wrong:split --fixture eng_Latn"
    )
    assert done.returncode == 0, done.stderr
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert summary.startswith("❌ **Verify fails:** head on ") and "U+007A" in summary
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "status=1\n"


def test_a_changed_tokenizer_file_fails_the_job_with_its_ids(tmp_path):
    base = trained()
    (tmp_path / "old.json").write_text(json.dumps(base))
    (tmp_path / "new.json").write_text(json.dumps(base | {"normalizer": {"type": "Lowercase"}}))
    done = step("Measure", tmp_path, DIFF_ARGS="old.json new.json")
    assert done.returncode == 0, done.stderr
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert summary.startswith("❌ **Token ids change:** old.json and new.json") and "```python" in summary
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "status=1\n"


def verified(status="ok", **fields):
    return Verification(results=[Verdict(model="gpt2", engine="head", status=status, texts=9, **fields)])


@pytest.mark.parametrize(
    ("ending", "first", "second"),
    [
        ((0, verified(complete=True)), "⚪ **No change:**", "✅ **Verify passes:** head on gpt2."),
        ((0, verified()), "⚪ **No change:**", "✅ **Verify passes, as far as it checked:**"),
        ((1, verified("mismatch")), "❌ **Verify fails:**", "⚪ **No change:**"),
        ((1, verified("error", reason="x" * 600_000)), "❌ **Verify fails:**", "too long to show"),
    ],
)
def test_verify_and_bench_share_a_summary_that_starts_with_the_gravest(
    tmp_path, monkeypatch, ending, first, second
):
    monkeypatch.setenv("ARGS", "--baseline base")
    monkeypatch.setenv("VERIFY_ARGS", "--model gpt2")
    fake_commands(monkeypatch, ending, (0, made_up_run(BUILDS, baseline="base")))
    measuring.measure()
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert summary.startswith(first) and second in summary
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == f"status={ending[0]}\n"


def test_a_traceback_in_verify_is_no_pass(monkeypatch):
    monkeypatch.setenv("VERIFY_ARGS", "--model gpt2")
    fake_commands(monkeypatch, (1, verified()))
    with pytest.raises(PretokError, match="verify with verify-args did not finish"):
        measuring.measure()


def test_an_unclosed_quote_ends_the_job_before_anything_is_measured(tmp_path):
    done = step("Measure", tmp_path, ARGS="--regex 'a", BASE_ARGS="--model gpt2 --baseline onig")
    assert (done.returncode, done.stderr) == (
        2,
        "pretok-bench: args cannot be split into words: No closing quotation\n",
    )
    assert (tmp_path / "GITHUB_STEP_SUMMARY").read_text().startswith("❌ **Not measured:**")
    assert not (tmp_path / "GITHUB_OUTPUT").read_text() and not list(tmp_path.glob("*.json"))


@pytest.mark.parametrize(
    "ending", [(1, None), (1, made_up_run(complete=False)), (2, None), (-9, made_up_run())]
)
def test_a_traceback_is_no_finding(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("BASE_ARGS", "--model gpt2 --baseline onig")
    fake_commands(monkeypatch, (0, made_up_run(baseline="onig")), ending)
    with pytest.raises(PretokError, match="bench with args did not finish"):
        measuring.measure()
    assert "Faster" not in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()


def test_bench_is_told_the_threshold_and_an_undecided_gate_warns(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ARGS", "--baseline=base")
    calls = fake_commands(monkeypatch, (0, made_up_run(BUILDS, workers=1, baseline="base")))
    measuring.measure()
    assert calls[0][1:7] == ["-P", "-m", "pretok_bench", "bench", "--fail-over=5.0", "--baseline=base"]
    assert capsys.readouterr().out.startswith("::warning::")
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "status=0\n"


@pytest.mark.parametrize(
    ("name", "cause"), [("ARGS", "must include --baseline"), ("FAIL_OVER", "percentage")]
)
def test_a_bad_input_is_named(monkeypatch, name, cause):
    monkeypatch.setenv(name, "--quick")
    with pytest.raises(PretokError, match=cause):
        measuring.measure()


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
        assert not re.search(r"\bpython (?!-P )", each.get("run", ""))
        assert "uses" not in each or re.fullmatch(r"actions/[\w-]+@[0-9a-f]{40}", each["uses"])


@pytest.mark.may_skip
@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(tmp_path):
    """It checks an action's inputs only when the action is local, and its steps only as a workflow's."""
    (tmp_path / ".git").mkdir()
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    shutil.copy(ROOT / "action.yml", tmp_path)
    for example in (ROOT / "examples/workflows").iterdir():
        (workflows / example.name).write_text(example.read_text().replace("OWNER/pretok-bench@COMMIT", "./"))
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": [*STEPS.values()]}
    as_workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    (workflows / "action-steps.yml").write_text(yaml.safe_dump(as_workflow))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
