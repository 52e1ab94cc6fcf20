"""Whatever is in the cache folder, the result is that of a fresh compile."""

import pytest
from kernel_oracle import stage

import pretok_bench
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Stage
from pretok_bench.syntax import Dialect
from pretok_bench.tables import cache, compiled_tables

STAGES = (stage("a+"),)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRETOK_BENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def lookup(fresh):
    return cache.cached("tables", STAGES, lambda: fresh)


def test_an_entry_is_reused():
    assert [lookup(b"first"), lookup(b"second")] == [b"first", b"first"]


def test_another_compilers_entry_is_stale(monkeypatch):
    lookup(b"old")
    monkeypatch.setattr(cache, "_compiler_digest", lambda: b"a later release")
    assert lookup(b"new") == b"new"


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?", lambda data: data + b"\n"],
    ids=["empty", "cut short", "changed", "longer"],
)
def test_a_damaged_entry_is_replaced(damage, folder):
    lookup(b"first")
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [lookup(b"second"), lookup(b"third")] == [b"second", b"second"]


def test_an_entry_under_another_name_is_not_believed(folder):
    cache.cached("tables", (), lambda: b"another model's")
    (other,) = folder.iterdir()
    lookup(b"first")
    (entry,) = set(folder.iterdir()) - {other}
    other.replace(entry)
    assert lookup(b"second") == b"second"


def test_a_folder_that_cannot_be_made_costs_nothing_but_time(folder):
    folder.write_text("a file is in the way")
    assert pretok_bench.compile("a+").split("baab") == ["b", "aa", "b"]
    assert folder.read_text() == "a file is in the way"


def test_an_entry_that_cannot_be_written_leaves_no_draft(folder):
    lookup(b"first")
    (entry,) = folder.iterdir()
    entry.unlink()
    entry.mkdir()
    assert lookup(b"second") == b"second"
    assert list(folder.iterdir()) == [entry]


def test_a_refusal_is_remembered():
    def refuse():
        raise UnsupportedError("too many states")

    for build in (refuse, lambda: b"built"):
        with pytest.raises(UnsupportedError, match="too many states"):
            cache.cached("tables", STAGES, build)


def test_every_part_of_a_stage_is_in_the_key():
    regex = "a{1,2}+"
    stages = [stage(regex), stage(regex, "removed"), stage(regex, "removed", True), stage("b")]
    stages.append(Stage(regex, Dialect.FANCY_REGEX))
    assert len({compiled_tables((one,)) for one in stages}) == len(stages)
