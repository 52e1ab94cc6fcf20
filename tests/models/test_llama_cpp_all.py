"""llama.cpp:all stands for every name of llama.cpp."""

import pytest

from pretok_bench.errors import ModelError
from pretok_bench.loading import load_model, load_models
from pretok_bench.models import llama_cpp


def test_each_name_keeps_its_spelling_and_gets_the_split_of_a_gguf_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qwen2").write_text("a local file hides no name")
    loaded = {model.name: model for model in load_models(["llama.cpp:all"])}
    assert list(loaded) == llama_cpp.names()
    assert all(model.stages == llama_cpp.model_split(name).stages for name, model in loaded.items())
    assert loaded["gpt-4o"].stages == load_model("o200k").stages
    assert not llama_cpp.is_listed_split(loaded["gpt-4o"])
    assert llama_cpp.is_listed_split(loaded["falcon"])


def test_it_is_refused_where_one_model_is_needed():
    with pytest.raises(ModelError, match="names many models"):
        load_model("llama.cpp:all")
