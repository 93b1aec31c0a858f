import json
import shutil

import pytest
import safetensors.torch
import torch

import viz_transformer as vt
from viz_transformer.paths import SAMPLES

FILES = ["config.json", "model.safetensors", "tokenizer.json", "capitals.json"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "translator", tmp_path / "我的 model")


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def test_the_sample_is_small_half_precision_and_runs_in_float32(translator):
    assert sum(path.stat().st_size for path in (SAMPLES / "translator").iterdir()) <= 18_000_000
    stored = safetensors.torch.load_file(SAMPLES / "translator" / "model.safetensors")
    assert {tensor.dtype for tensor in stored.values()} == {torch.float16}
    assert {tensor.dtype for tensor in translator.module.parameters()} == {torch.float32}


def test_a_folder_opens_like_the_sample(folder, trace):
    assert vt.load(folder).translate(trace.text) == vt.load(str(folder)).translate(trace.text) == trace.output_text


def test_loading_leaves_the_random_state_alone():
    before = torch.get_rng_state()
    vt.load("translator")
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("name", FILES)
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:60])
    with pytest.raises(vt.InputError, match=f"damaged: {name}"):
        vt.load(folder)
    (folder / name).unlink()
    with pytest.raises(vt.InputError, match=f"{name} is missing"):
        vt.load(folder)


def test_a_newer_folder_asks_for_an_upgrade(folder):
    edit_config(folder, lambda config: config.update(format_version=3, model="anything"))
    with pytest.raises(vt.InputError, match=r"version 3.*Upgrade"):
        vt.load(folder)


@pytest.mark.parametrize("change", [{"width": 128}, {"width": 2**20}, {"heads": 7}, {"encoder_layers": 0}, {"new": 1}])
def test_sizes_that_do_not_fit_the_weights_are_refused(folder, change):
    edit_config(folder, lambda config: config["model"].update(change))
    with pytest.raises(vt.InputError, match="damaged"):
        vt.load(folder)


@pytest.mark.parametrize("name", ["", "a b c", "x" * 5000, "a\0b", "./nowhere"])
def test_an_unknown_name_lists_the_samples(name):
    with pytest.raises(vt.InputError, match="translator"):
        vt.load(name)
