"""The split that a name of llama.cpp stands for, against the files of the models that get the name."""

import json

import pytest

from pretok_bench.loading import load_model, split_alike
from pretok_bench.models import llama_cpp

MODEL_OF_NAME = {
    "a.x-4.0": "skt/A.X-3.1-Light",
    "dbrx": "allenai/OLMo-2-1124-13B",
    "deepseek-r1-qwen": "Zyphra/ZR1-1.5B",
    "gigachat": "ai-sage/GigaChat-20B-A3B-instruct",
    "granite-docling": "allenai/Olmo-Hybrid-7B",
    "joyai-llm": "ByteDance-Seed/academic-ds-9B",
    "phi-2": "Salesforce/codegen-350M-mono",
    "smaug-bpe": "HuggingFaceTB/SmolLM3-3B-Base",
}


@pytest.mark.parametrize(("name", "model"), MODEL_OF_NAME.items())
def test_a_name_splits_as_its_models_file(name, model, shared, tmp_path):
    heads = json.loads((shared / "tokenizer-heads.json").read_bytes())
    head = next(head for head in heads if model in head["models"])
    (tmp_path / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": head["pre_tokenizer"]}))
    assert split_alike(load_model(tmp_path).stages, load_model(name).stages)
    assert not load_model(name).notes


def test_gigachat_is_not_split_as_llama_cpp_splits_it():
    assert load_model("gigachat").stages == load_model("o200k").stages
    assert split_alike(load_model("llama.cpp:gigachat").stages, load_model("gpt2").stages)


def test_names_that_share_a_regex_may_differ_in_merging():
    assert llama_cpp.ignores_merges("llama-bpe")
    assert not llama_cpp.ignores_merges("dbrx")
