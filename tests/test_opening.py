"""Downloading and opening Hugging Face models, on tiny ones and a mock hub."""

import json
import shutil
import socket

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch

import viz_transformer as vt
from viz_transformer.pretrained import hub as downloads


@pytest.fixture
def mock(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", hub.url)
    files = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    hub.requests.clear()
    return hub


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved("llama"), tmp_path / "model")


def edit(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def test_a_download_takes_no_code_reports_progress_and_then_needs_no_network(mock):
    with pytest.raises(vt.InputError, match="not in the Hugging Face cache"):
        vt.load("tiny/llama", download=False)
    assert not mock.requests
    seen = []
    downloads.download("tiny/llama", lambda *progress: seen.append(progress))
    size = (mock.folder_of("llama") / "model.safetensors").stat().st_size
    assert ("model.safetensors", size, size) in seen
    assert not [path for path in mock.requests if path.endswith((".py", ".bin"))]
    mock.requests.clear()
    assert len(vt.load("tiny/llama").trace("1 2 3").heads()) == 12
    assert not mock.requests


@pytest.mark.parametrize(("name", "cause"), [("tiny/nothing", "no public model"), ("gated/llama", "is gated")])
def test_the_hubs_refusals_are_explained(mock, name, cause):
    with pytest.raises(vt.InputError, match=cause):
        vt.load(name)


def test_no_network_names_the_ways_out(mock, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(vt.InputError, match=r"Cannot reach.*HF_ENDPOINT.*local folder"):
            vt.load("tiny/llama")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden_size": 6 * 2**15, "intermediate_size": 2**20}, "GB of memory"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "needs code"),
        ({"quantization_config": {"quant_method": "gptq"}}, "quantised"),
        ({"num_hidden_layers": 3}, "lacks 9 of its weights"),
        ({"intermediate_size": 8}, "cannot be opened"),
    ],
)
def test_a_model_that_cannot_be_shown_says_why(folder, changes, cause):
    edit(folder, **changes)
    with pytest.raises(vt.InputError, match=cause):
        vt.load(folder)


@pytest.mark.parametrize(
    ("kind", "cause"), [("mamba", "no attention"), ("resnet", "no attention"), ("vit", "not read text")]
)
def test_other_sorts_of_model_are_refused_from_their_configuration(tmp_path, kind, cause):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": kind}))
    with pytest.raises(vt.InputError, match=cause):
        vt.load(tmp_path)


def test_a_folders_own_code_and_kernels_are_never_run(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit(folder, auto_map={"AutoModelForCausalLM": "own.Model"}, attn_implementation="someone/kernel")
    assert vt.load(folder).module.config._attn_implementation == "eager"
    assert not (folder / "ran").exists()


def test_a_pickle_may_hold_tensors_and_nothing_else(folder):
    class Trap:
        def __reduce__(self):
            return open, (str(folder / "ran"), "w")

    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    (folder / "model.safetensors").unlink()
    torch.save(weights | {"trap": Trap()}, folder / "pytorch_model.bin")
    with pytest.raises(vt.InputError, match="Python objects"):
        vt.load(folder)
    assert not (folder / "ran").exists()
    torch.save(weights, folder / "pytorch_model.bin")
    assert vt.load(folder).trace("1 2").guesses


def test_half_precision_runs_in_float32_and_a_missing_output_layer_makes_no_guesses(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del weights["lm_head.weight"]
    safetensors.torch.save_file({name: w.bfloat16() for name, w in weights.items()}, folder / "model.safetensors")
    edit(folder, dtype="bfloat16")
    trace = vt.load(folder).trace("1 2")
    assert trace.head(1, 0).weights.dtype == np.float32
    assert trace.head(1, 0).explained
    assert (trace.guesses, trace.head(1, 0).predicted_tokens) == ((), [])


def test_a_folder_with_no_tokenizer_is_refused(folder):
    (folder / "tokenizer.json").unlink()
    with pytest.raises(vt.InputError, match="no tokenizer"):
        vt.load(folder)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"target": "1"}, "takes no “target”"), ({"generate": -1}, "whole number"), ({"generate": 1024}, "over this")],
)
def test_options_that_do_not_apply_are_refused(saved, options, cause):
    with pytest.raises(vt.InputError, match=cause):
        vt.load(saved("llama")).trace("1 2", **options)


@pytest.mark.parametrize("family", ["bloom", "gpt_oss", "deepseek_v3", "bart", "modernbert"])
def test_other_families_open_by_the_same_path(saved, family):
    model = vt.load(saved(family))
    trace = model.trace("1 2 3", generate=2 if "generate" in model.options else 0)
    assert trace.heads()[0].key_tokens[:3] == ["1", "2", "3"]
    assert all(head.explained for head in trace.heads())
