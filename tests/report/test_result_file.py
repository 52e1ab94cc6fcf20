import json
import os
from pathlib import Path

import pytest
from in_process import run_command
from saved_runs import Page, made_up_run

from pretok_bench import results
from pretok_bench.errors import InputError

DATA = Path(__file__).parent / "data"
MINIMAL = DATA / "format-1-minimal.json"


def with_row(**changes):
    document = json.loads(MINIMAL.read_text())
    document["results"][0] |= changes
    return json.dumps(document).encode()


def test_a_saved_run_loads_as_it_was(tmp_path):
    run = made_up_run(noise=0.1, baseline="onig", fixtures=["ไทย", os.fsdecode(b"not UTF-8: \xff")])
    results.save(run, tmp_path / "run.json")
    assert results.load(tmp_path / "run.json") == run
    assert os.listdir(tmp_path) == ["run.json"]


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    path = tmp_path / "run.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError if isinstance(failure, OSError) else KeyboardInterrupt):
        results.save(made_up_run(), path)
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["run.json"]


def test_the_gates_checks_keep_their_stored_name(tmp_path):
    run = made_up_run()
    run.models["gpt2"].gate_checks = 3
    results.save(run, tmp_path / "run.json")
    assert json.loads((tmp_path / "run.json").read_text())["models"]["gpt2"]["looks"] == 3
    assert results.load(tmp_path / "run.json") == run


def test_saving_writes_through_a_link(tmp_path):
    (tmp_path / "latest.json").symlink_to("run.json")
    results.save(made_up_run(), tmp_path / "latest.json")
    assert results.load(tmp_path / "run.json") == made_up_run()


def test_the_least_that_format_1_needs_renders_and_compares(capsys):
    status, out, _ = run_command(capsys, "report", MINIMAL, "--wide")
    assert status == 0
    assert Page(out).records(0)[0] == {"fixture": "eng_Latn", "group": "", "pcre2": "10.4", "match": "✓"}
    status, out, _ = run_command(capsys, "compare", MINIMAL, MINIMAL, "--fail-over", "0")
    assert status == 0
    assert "Cannot tell" in out and "noise is unknown" in out


def test_every_field_of_the_kept_format_1_file_is_still_read():
    path = DATA / "format-1.json"
    expected = json.loads(path.read_text())
    # The file is older than these fields, so loading adds them.
    expected["engines"]["fsm"]["kernel"] = "simd"
    expected["engines"]["pcre2"]["regex_library"] = True
    assert results.load(path).model_dump(exclude_unset=True, exclude_none=True) == expected


@pytest.mark.parametrize(
    ("engine", "recorded", "kernel", "regex_library"),
    [
        ("fsm", None, "simd", False),
        ("fsm-neon", {"version": "1"}, "simd", False),
        ("fsm-scalar", {"kernel": None}, "scalar", False),
        ("fancy", {}, "", True),
        ("mine", None, "", False),
        ("fsm", {"kernel": ""}, "", False),
        ("onig", {"regex_library": False}, "", False),
    ],
)
def test_an_old_file_gets_each_engines_kind_from_its_name(tmp_path, engine, recorded, kernel, regex_library):
    document = json.loads(with_row(engine=engine))
    if recorded is not None:
        document["engines"] = {engine: recorded}
    (tmp_path / "run.json").write_text(json.dumps(document))
    info = results.load(tmp_path / "run.json").engine(engine)
    assert (info.kernel, info.regex_library) == (kernel, regex_library)


def test_the_kept_format_1_file_renders(capsys):
    page = Page(run_command(capsys, "report", DATA / "format-1.json", "--wide")[1])
    first, second, _ = page.records(1)
    assert (first["classify SIMD"], first["pipe SIMD"], first["×vs pcre2"]) == ("0.250", "0.500 ±1%", "16.0×")
    assert second["match"] == "✗ fsm"
    assert "notes was timed on a sample of 2.00 kB" in page.text


def test_nulls_and_fields_from_a_later_release_are_skipped(tmp_path):
    (tmp_path / "run.json").write_bytes(with_row(joules=3, texts=None))
    assert results.load(tmp_path / "run.json") == results.load(MINIMAL)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "run.json").write_text(MINIMAL.read_text() + "\n\n", encoding=encoding, newline="\r\n")
    assert results.load(tmp_path / "run.json") == results.load(MINIMAL)


BAD_FILES = {
    "truncated": (MINIMAL.read_bytes()[:90], "truncated or is not JSON"),
    "empty": (b"", "truncated or is not JSON"),
    "binary": (b"\x89PNG\xff\xfe", "truncated or is not JSON"),
    "deep": (b"[" * 100_000, "truncated or is not JSON"),
    "foreign": (b'{"benchmarks": []}', "not a pretok-bench result file"),
    "a list": (b"[1]", "not a pretok-bench result file"),
    "true for 1": (b'{"format": true}', "not a pretok-bench result file"),
    "unknown kind": (b'{"format": 1, "kind": "later"}', "unknown kind 'later'"),
    "a list for a kind": (b'{"format": 1, "kind": []}', "unknown kind"),
    "newer": (b'{"format": 2}', "newer format 2"),
    "no machine": (b'{"format": 1, "results": []}', "machine"),
    "text for a number": (with_row(ns_per_byte="10"), "results.0.ns_per_byte"),
    "not a number": (with_row(ns_per_byte=float("nan")), "results.0.ns_per_byte"),
    "zero time": (with_row(samples_ns=[0]), "results.0.samples_ns.0"),
    "unknown status": (with_row(status="fine"), "results.0.status"),
    "stray workers": (with_row(sample_workers=[0, 1]), "differ in length"),
    "no bytes": (with_row(bytes=0), "no bytes"),
    "twice": (with_row().replace(b"}]", b"}, " + with_row().split(b"[", 1)[1][:-1]), "2 results for 'pcre2'"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
@pytest.mark.parametrize("command", [["report"], ["compare", MINIMAL]])
def test_a_bad_file_gets_one_line_and_status_2(tmp_path, capsys, command, kind):
    content, cause = BAD_FILES[kind]
    (tmp_path / "bad.json").write_bytes(content)
    status, out, err = run_command(capsys, *command, tmp_path / "bad.json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "bad.json" in err and cause in err


def test_an_oversized_file_is_refused(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(results.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        results.load(tmp_path / "huge.json")
