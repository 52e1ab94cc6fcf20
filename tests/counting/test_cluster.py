"""With a real Dask scheduler and real workers, all on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from small_vocabulary import trained

from pretok_bench.suite.parts import Suite
from pretok_bench.workers import cluster


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The address and the workers, which run in another folder than the command."""
    folder, processes = tmp_path_factory.mktemp("dask"), []

    def start(*args):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *args, *common]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        for _ in range(2):
            start("worker", "--scheduler-file", "address.json", "--nthreads", "1", "--no-nanny")
        with cluster.distributed.Client(scheduler_file=str(folder / "address.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_diff_gives_the_results_of_one_job(run, dask, mixed_corpus, small_tasks):
    Path("here").symlink_to(mixed_corpus[0])
    Path("v.json").write_text(json.dumps(trained()))
    command = ("diff", "cl100k", "o200k", "--input", "here", "--vocab", "v.json", "--format", "json")
    assert run(*command, "--scheduler", dask[0]) == (alone := run(*command))
    assert all(row["tokens_a"] for row in json.loads(alone[1])["inputs"])


def test_verify_gives_the_verdicts_of_jobs(run, dask, mixed_corpus, small_tasks, monkeypatch):
    monkeypatch.setattr(Suite, "parts", lambda suite: {})
    Path("wrong.py").write_text(
        "import pretok_bench\nright = pretok_bench.load('cl100k').split\n"
        "def split(text):\n    return [p for r in right(text) for p in (r if r == '00' else [r])]"
    )
    Path("a.txt").write_text("at 00 o'clock\nand later\n" * 5_000)
    engines = ("--engine", "fsm", "--engine", f"mine=py:{Path('wrong.py').resolve()}:split")
    found = []
    for options in (("--jobs", 2), ("--scheduler", dask[0])):
        status = run(
            "verify", "--model", "cl100k", *engines, "--input", "a.txt", "--json", "a.json", *options
        )[0]
        saved = json.loads(Path("a.json").read_bytes())
        found.append((status, saved["results"], saved["models"]))
    assert found[0] == found[1]
    right, wrong = found[1][1]
    assert (right["status"], right["complete"], right["texts"]) == ("ok", True, 1)
    assert (wrong["status"], wrong["causes"][0]["lines_hit"]) == ("mismatch", 5_000)


@pytest.mark.parametrize(
    ("change", "cause"), [(Path.unlink, "No such file"), (lambda p: p.write_text("a"), "1 bytes")]
)
def test_a_worker_that_lacks_the_file_says_so(run, dask, monkeypatch, change, cause):
    submit = cluster.Cluster._submit
    monkeypatch.setattr(cluster.Cluster, "_submit", lambda *args: (change(Path("a.txt")), submit(*args))[1])
    Path("a.txt").write_text("words")
    status, _, err = run(
        "count", "--model", "gpt2", "--input", "a.txt", "--out", "a.csv", "--scheduler", dask[0]
    )
    assert (status, err.count("\n"), Path("a.csv").exists()) == (2, 1, False)
    assert all(part in err for part in ("Dask worker", "a.txt", cause, "same paths"))


def test_counts_are_exact_though_a_worker_is_killed(run, dask, mixed_corpus, small_tasks, monkeypatch):
    address, (victim, _) = dask
    submit, submitted = cluster.Cluster._submit, []

    def submit_and_kill(*args):
        submitted.append(submit(*args))
        # By now both workers hold results that have not been fetched, and most tasks are still to come.
        if len(submitted) == 8:
            while not all(future.done() for future in submitted[:6]):
                time.sleep(0.01)
            victim.kill()
        return submitted[-1]

    command = ("count", "--model", "o200k", "--input", mixed_corpus[0], "--out")
    run(*command, "alone.csv")
    monkeypatch.setattr(cluster.Cluster, "_submit", submit_and_kill)
    assert run(*command, "cluster.csv", "--scheduler", address)[0] == 0
    assert victim.wait(60) < 0
    assert Path("cluster.csv").read_bytes() == Path("alone.csv").read_bytes()


def test_the_loss_of_the_last_worker_ends_the_run(run, dask, mixed_corpus, small_tasks, monkeypatch):
    address, workers = dask
    submit, submitted = cluster.Cluster._submit, []

    def submit_and_kill(*args):
        submitted.append(submit(*args))
        if len(submitted) == 6:
            for worker in workers:
                worker.kill()
        return submitted[-1]

    monkeypatch.setattr(cluster.Cluster, "_submit", submit_and_kill)
    monkeypatch.setattr(cluster, "LOST_WORKERS_TIMEOUT_S", 0.5)
    options = ("--input", mixed_corpus[0], "--out", "a.csv", "--scheduler", address)
    status, out, err = run("count", "--model", "o200k", *options)
    assert (status, out, err.count("\n"), os.listdir()) == (2, "", 1, [])
    assert "has lost all its workers" in err


def test_a_scheduler_that_is_not_there_is_one_message(run, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.2)
    Path("a.txt").write_text("words")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = run(
            "count", "--model", "gpt2", "--input", "a.txt", "--out", "a.csv", "--scheduler", address
        )
    assert (status, err.count("\n")) == (2, 1)
    assert f"no Dask scheduler answers at {address}" in err
