"""The right splits without Oniguruma, and with one that follows another version of Unicode."""

import pytest
from faulty_splitters import WORDS
from in_process import exit_status

from pretok_bench import models
from pretok_bench.checking.reference import Reference
from pretok_bench.errors import CallError
from pretok_bench.workers.batch import Batch

LETTERS = models.from_regexes(r"\p{L}+", "oniguruma")


def test_the_regex_libraries_show_their_unicode_version():
    with Reference(LETTERS) as reference:
        reference.split(Batch.encoded(["a"]))
        assert (reference.engine, reference.notes) == ("onig", [])


@pytest.mark.parametrize("older", [{"onig"}, {"onig", "pcre2", "regex"}])
def test_an_engine_on_another_version_is_the_reference_only_where_that_cannot_matter(monkeypatch, older):
    monkeypatch.setattr(
        "pretok_bench.checking.reference.unicode_version",
        lambda spec: "15.0" if spec.name in older else "16.0",
    )
    with Reference(LETTERS) as reference:
        reference.split(Batch.encoded(["ab"]))
        assert reference.engine == ("onig" if "pcre2" in older else "pcre2")
        assert "onig follows Unicode 15.0, not 16.0" in reference.notes[0]
        if "pcre2" in older:
            with pytest.raises(CallError, match="another version of Unicode"):
                reference.split(Batch.encoded(["a\U0002ebf0b"]))


def test_without_oniguruma_the_other_engines_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "onigurumacffi.py").write_text("raise ModuleNotFoundError('No module named onigurumacffi')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Reference(models.load_model(WORDS)) as reference:
        assert reference.split(Batch.encoded(["a 1"])).spans.tolist() == [[0, 1], [1, 2], [2, 3]]
        assert reference.engine == "pcre2"
    assert exit_status("verify", "--model", WORDS, "--engine", "onig") == 2
    assert "pip install -e '.[onig]'" in capsys.readouterr().err
