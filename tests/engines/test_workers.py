import pickle
import resource
import shlex
import sys
from pathlib import Path

import pytest
from faulty_splitters import EXAMPLES, WORDS, build_library, spec
from split_oracles import first_mismatch

from pretok_bench.checking.reference import Reference
from pretok_bench.checking.spans import pieces
from pretok_bench.engines import memo, recognize
from pretok_bench.engines.registry import select_engines
from pretok_bench.errors import CallError, EngineError, NoVerdictError
from pretok_bench.models import load_model
from pretok_bench.tables import compiler
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import Worker

GOOD, BAD = Batch.of([b"a 1234"]), Batch.of(["é b!".encode()])
PYTHON = shlex.quote(sys.executable)


def worker_for(option, timeout=20):
    return Worker(*select_engines([option]), load_model(WORDS), timeout=timeout)


def failure(worker, batch=BAD):
    with pytest.raises(CallError) as caught:
        worker.split(batch)
    return f"{caught.value.status}: {caught.value.reason}"


@pytest.fixture(scope="module")
def nonsense(tmp_path_factory):
    return build_library(Path(__file__).with_name("nonsense.c"), tmp_path_factory.mktemp("c") / "nonsense.so")


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("segfaults", "error: crashed with SIGSEGV"),
        ("hangs", "timeout: no answer within 1 s"),
        ("raises", "error: ZeroDivisionError"),
        ("exits", "error: exited with status 3"),
        ("invents", "error: returned 'zzz', which is not in the text"),
        ("reverses", "error: returned 'é', which is not in the text from byte 5 on"),
        ("gives_none", "error: returned NoneType"),
        ("gives_bytes", "error: returned a piece of type bytes"),
        ("gives_empty", "error: span (0, 0) of a 5-byte text is empty"),
    ],
)
def test_a_fault_fails_one_call_and_the_next_one_works(function, expected):
    with worker_for(spec(function), timeout=1) as worker:
        assert failure(worker).startswith(expected)
        assert worker.split(GOOD)[0].tolist() == [[0, 1], [1, 2], [2, 5], [5, 6]]


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("segfaults", "error: crashed with SIGSEGV"),
        ("hangs", "timeout"),
        ("past_the_text", "span (1, 6) of a 5-byte text is out of range"),
        ("overlaps", "span (1, 5) of a 5-byte text is out of order"),
        ("backwards", "it ends before it starts"),
        ("writes_nothing", "is empty"),
        ("claims_too_many", "more spans than the buffer holds"),
        ("overruns", "wrote past the end of the span buffer"),
        ("fails", "returned error -7"),
    ],
)
def test_a_library_that_breaks_its_contract(nonsense, symbol, expected):
    with worker_for(f"mine=lib:{nonsense}:{symbol}", timeout=1) as worker:
        assert expected in failure(worker)


def test_a_cut_inside_a_character_is_shown_as_a_mismatch(nonsense):
    with worker_for(f"mine=lib:{nonsense}:cuts_a_character") as worker, Reference(load_model(WORDS)) as right:
        mismatch = first_mismatch(BAD, right.split(BAD), worker.split(BAD))
    assert (mismatch.offset, mismatch.expected, mismatch.actual) == (1, ["é", " b!"], ["\\xc3", "\\xa9 b!"])


def test_printing_does_not_reach_our_output(capfd):
    with worker_for(spec("chatters")) as worker:
        assert pieces(BAD[0], worker.split(BAD)[0]) == ["é", " b!"]
        worker.time()
        assert worker.printed
    assert capfd.readouterr() == ("", "")


def test_a_splitter_that_changes_once_checked_gets_no_time():
    with worker_for(spec("tires")) as worker:
        worker.split(BAD)
        with pytest.raises(CallError, match="2 pieces when checked and 1 when timed"):
            worker.time()


@pytest.mark.parametrize(
    "option", [spec("moves_its_cut"), "mine=lib:{}:moves_its_cut", "mine=lib:{}:stops_writing"]
)
def test_a_change_that_keeps_the_count_of_pieces_is_caught_too(nonsense, option):
    with worker_for(option.format(nonsense)) as worker:
        worker.split(BAD)
        with pytest.raises(CallError, match="rightly when checked"):
            worker.time()
            worker.confirm()


@pytest.mark.parametrize("symbol", ["reads_past_the_end", "reads_before_the_start"])
def test_a_read_outside_the_text_meets_a_guard_page(nonsense, symbol):
    with worker_for(f"mine=lib:{nonsense}:{symbol}") as worker:
        assert worker.split(Batch.of([b"a" * 5000, b"", b"b"]), singly=True).spans.tolist() == [
            [0, 5000],
            [0, 1],
        ]
        with pytest.raises(CallError, match="crashed with SIG"):
            worker.split(Batch.of([b"a", b"!"]), singly=True)


SLOW_COMMAND = (
    "import sys, time\nfor line in sys.stdin: time.sleep(0.02); print(f'[{line.strip()}]', flush=True)"
)


@pytest.mark.parametrize(
    ("option", "count"), [(spec("dawdles"), 1200), (f"mine=cmd:{PYTHON} -c {shlex.quote(SLOW_COMMAND)}", 60)]
)
def test_a_slow_splitter_is_no_hang(option, count):
    with worker_for(option) as worker:
        worker.split(GOOD)
        worker.timeout = 1
        assert len(worker.split(Batch.of([b"a"] * count)).spans) == count


def test_texts_are_refused_after_two_timeouts_in_a_row():
    with worker_for(spec("hangs"), timeout=0.1) as worker:
        assert [failure(worker) for _ in range(3)][1:] == [
            "timeout: no answer within 0.1 s",
            "timeout: not run after 2 timeouts in a row",
        ]


@pytest.mark.parametrize("target", ["dir/tokenize.py:split", "dir/json.py:split", "tokenize:split"])
def test_a_file_named_like_a_standard_module_is_the_users(target, tmp_path, monkeypatch):
    (tmp_path / "dir").mkdir()
    for name in ("tokenize.py", "dir/tokenize.py", "dir/json.py"):
        (tmp_path / name).write_text("import inspect, json\njson.dumps\nsplit = list\n")
    monkeypatch.chdir(tmp_path)
    with worker_for(f"mine=py:{target}") as worker:
        assert worker.split(Batch.of([b"ab"])).spans.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    "target",
    ["lib:{nonsense}:split_{model}", "lib:{model}.so", "py:json:{model}", "py:{model}_x:f", "cmd:./{model}"],
)
def test_what_is_missing_for_one_model_is_unsupported(nonsense, target):
    with worker_for("mine=" + target.replace("{nonsense}", str(nonsense))) as worker:
        assert failure(worker).startswith("unsupported: ")


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("print('Loading...', flush=True); input()", "error: the command printed 'Loading...'"),
        ("print(input(), flush=True)", "not a JSON list of pieces"),
        ("input(); print('[1]')", "a piece of type int"),
        ("raise SystemExit('no such table')", "exited with status 1 without an answer: no such table"),
        ("import time; time.sleep(600)", "timeout: no answer within 1 s"),
    ],
)
def test_a_command_that_breaks_its_contract(program, expected):
    with worker_for(
        f"mine=cmd:{PYTHON} -c {shlex.quote(program)}", timeout=1 if "sleep" in program else 20
    ) as worker:
        assert expected in failure(worker)


def test_a_command_may_answer_only_when_its_input_ends():
    program = "import sys; [print(f'[{line}]') for line in sys.stdin.read().splitlines()]"
    with worker_for(f"mine=cmd:{PYTHON} -c {shlex.quote(program)}") as worker:
        for _ in range(2):
            assert worker.split(Batch.of([b"a", b"bc"])).spans.tolist() == [[0, 1], [0, 2]]


def test_the_examples_split_as_their_pattern_does(tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES.parent)
    library = build_library(EXAMPLES / "words.c", tmp_path / "words.so")
    texts = ["", " ", "  a", "1234567 é😀\u2028x\r\n 12", "\ufeff\x00 ", "word 1 " * 20_000]
    batch = Batch.of([text.encode() for text in texts])
    with Reference(load_model(WORDS)) as reference:
        expected = reference.split(batch)
    for target in (f"lib:{library}", "py:examples.words:split", f"cmd:{PYTHON} examples/words.py"):
        with worker_for(f"mine={target}") as worker:
            assert first_mismatch(batch, expected, worker.split(batch, copies=2)) is None


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("pcre", "did you mean 'pcre2'"),
        ("lib:a.so", "give the engine a name"),
        ("mine=so:a.so", "write NAME=lib:PATH"),
        ("onig=lib:a.so", "taken"),
        ("mine=lib:missing.so", "there is no file missing.so"),
        (f"mine=lib:{WORDS}", "not a shared library"),
        ("mine=lib:{nonsense}", "does not export pretok_split .*lib:PATH:SYMBOL"),
        ("mine=py:missing:split", "No module named 'missing'"),
        ("mine=py:json", "write py:MODULE:FUNCTION"),
        ("mine=py:json:missing", "has no attribute 'missing'"),
        ("mine=cmd:./missing", "not a program"),
        ("mine=cmd:a 'b", "cannot split the command"),
        ("mine=lib:missing.so:split_{{model}}", "there is no file missing.so"),
        ("tiktoken", "only encodes"),
    ],
)
def test_an_engine_that_cannot_be_loaded_is_bad_usage(nonsense, option, expected):
    with pytest.raises(EngineError, match=expected), worker_for(option.format(nonsense=nonsense)) as worker:
        worker.start()


@pytest.mark.parametrize("function", ["forks", None])
def test_a_fork_that_comes_back_gets_no_verdict(function, nonsense):
    option = spec(function) if function else f"mine=lib:{nonsense}:forks"
    with worker_for(option) as worker, pytest.raises(NoVerdictError, match="'mine' forks"):
        worker.split(Batch.of([b"a 1"] * 6))


@pytest.mark.parametrize("function", ["forks_properly", "uses_a_pool"])
def test_a_fork_that_ends_by_itself_is_no_fault(function):
    with worker_for(spec(function)) as worker:
        assert worker.split(GOOD)[0].tolist() == [[0, 1], [1, 2], [2, 5], [5, 6]]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("is_killed", "error: was killed by SIGKILL (perhaps for lack of memory)"),
        ("fills_the_memory", "error: ran out of memory"),
        ("forks_and_leaves", "error: exited with status 0"),
    ],
)
def test_the_parent_says_only_what_it_has_seen(function, expected):
    with worker_for(spec(function)) as worker:
        assert failure(worker) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_a_lack_of_memory_for_our_own_buffers_gets_no_verdict():
    with worker_for("pcre2") as worker:
        worker.split(GOOD)
        resource.prlimit(worker._process._child.pid, resource.RLIMIT_AS, (1 << 29, 1 << 29))
        with pytest.raises(NoVerdictError, match="'pcre2' ran out of memory"):
            worker.split(Batch.of([b"a" * (1 << 26)]))


def test_no_later_worker_pays_for_the_proof_that_a_grammar_fits(monkeypatch):
    model, grammars = load_model(WORDS), {"other": load_model("gpt2").stages}
    assert recognize(model, grammars) is None
    monkeypatch.setattr(memo, "known", pickle.loads(pickle.dumps(memo.known)))
    monkeypatch.delattr(compiler, "marked_dfa")
    assert recognize(model, grammars) is None
