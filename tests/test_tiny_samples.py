"""The samples beside the translator, and their lessons."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as tf

import viz_transformer as vt
from viz_transformer.course.parts import cache, stretch
from viz_transformer.paths import SAMPLES
from viz_transformer.training.recipes import RECIPES
from viz_transformer.training.run import config_for

from .test_course import grid, load, panels, run, shown

TINY = [name for name in RECIPES if name != "translator"]
LADDER = TINY[2:]


def test_all_the_samples_are_there_within_50_mb():
    assert vt.samples() == list(RECIPES)
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*")) <= 50_000_000


@pytest.mark.parametrize("name", TINY)
def test_a_sample_is_what_its_recipe_makes_and_has_a_head_with_structure(name):
    model = load(name)
    assert model.module.config == config_for(RECIPES[name], 7000)
    assert 1.8e6 < sum(p.numel() for p in model.module.parameters()) < 2.5e6
    assert {t.dtype for t in safetensors.torch.load_file(SAMPLES / name / "model.safetensors").values()} == {
        torch.float16
    }
    assert f"--like {name} " in (SAMPLES / name / "README.md").read_text(encoding="utf-8")
    trace = model.trace("My brother wants to buy a new house near the river.")
    assert all(head.explained for head in trace.heads())
    assert vt.head_scores(trace)[["previous", "next"]].max(axis=None) > 0.4


def test_each_step_of_the_ladder_changes_one_thing():
    configs = [asdict(load(name).module.config) for name in LADDER]
    assert [{key for key in a if a[key] != b[key]} for a, b in pairwise(configs)] == [
        {"positions", "max_tokens"},
        {"key_value_heads"},
        {"key_value_heads", "latent_width", "rotary_width"},
        {"experts", "feed_forward_width"},
    ]
    assert len({RECIPES[name].settings for name in LADDER}) == 1


@pytest.mark.parametrize("blank", ["[MASK]", "[mask]", "【MASK】", "［ＭＡＳＫ］", "___", " <extra_id_0> "])
def test_blanks_are_filled_however_they_are_typed(blank):
    text = f"我想喝一{blank}咖啡"
    assert load("tiny-bert").trace(text).guesses[0].candidates[0][0].label == "杯"
    assert load("tiny-t5").trace(text).output_text == "<x0>杯"


@pytest.mark.parametrize("name", LADDER)
def test_the_decoders_read_just_the_text_and_go_on_in_both_languages(name):
    assert load(name).trace("貓 追").heads()[0].query_tokens == ["<s>", "猫", "追"]
    assert load(name).trace("I don't know what you are talking", generate=9).output_text == " about."
    assert load(name).trace("谢谢你的帮", generate=1).output_text in ("助", "忙")


@pytest.mark.parametrize("name", TINY)
def test_the_limit_is_exact_and_lost_text_is_named(name):
    model = load(name)
    room = model.max_tokens - sum(token.added for token in model.trace("猫。").tokens)
    assert len(model.trace("猫" * room).tokens) == model.max_tokens
    for text, cause in [("猫" * (room + 1), f"{model.max_tokens + 1} tokens"), (" ", "Type a sentence")]:
        with pytest.raises(vt.InputError, match=cause):
            model.trace(text)
    assert model.trace("我爱🐼").lost == ("🐼",)


def test_the_three_families_count_their_signals():
    scene = run("families", "我爱自然语言处理")
    assert grid(scene, "GPT")["shape"].startswith("10 of 10")
    assert grid(scene, "GPT")["texts"][1] == [*"我爱自然语言处理。", "</s>"]
    assert sum(map(bool, grid(scene, "BERT")["texts"][1])) in (1, 2)
    assert scene.question.answer == "GPT"


def test_the_sharing_lesson_shows_real_groups_and_the_real_cache():
    answers = {design: run("sharing", design=design) for design in ("mha", "gqa", "mla")}
    assert [scene.question.answer for scene in answers.values()] == ["6", "2", "6"]
    assert [scene.finding.split()[2] for scene in answers.values()] == ["288", "96", "60"]
    np.testing.assert_array_equal(shown(answers["gqa"], "V")[::3], shown(answers["gqa"], "Cached V"))
    assert len(np.unique(shown(answers["mla"], "K, rotary"), axis=0)) == 1


def test_the_cache_presets_are_the_published_sizes():
    kinds = {
        "DeepSeek-V3": "deepseek_v3",
        "Mistral 7B": "mistral",
        "Falcon 7B": "falcon",
        "Llama 2 7B": "llama",
        "GPT-2": "gpt2",
    }
    for name, (_, sizes) in cache.PUBLISHED.items():
        c = tf.AutoConfig.for_model(kinds[name])
        theirs = {"layers": c.num_hidden_layers, "heads": c.num_attention_heads}
        theirs["size"] = getattr(c, "v_head_dim", c.hidden_size // c.num_attention_heads)
        names = {"groups": "num_key_value_heads", "latent": "kv_lora_rank", "rotary": "qk_rope_head_dim"}
        assert sizes.items() <= (theirs | {ours: getattr(c, name, 0) for ours, name in names.items()}).items()
    assert panels(run("cache"))[0]["data"][0]["x"][-1] == 2 * 32_768 * 61 * (512 + 64)


def test_each_token_has_two_gates_that_sum_to_one():
    gates = shown(run("experts", layer=2), "Gates")
    assert ((gates[:, :-1] > 0).sum(axis=1) <= 2).all()
    np.testing.assert_allclose(gates.sum(axis=1), 2, atol=0.011)


def test_the_rope_lesson_gives_the_models_own_score_wherever_the_pair_stands():
    score = load("tiny-rope").trace("我喜欢猫。").head(0, 3).scores[5, 4]
    for place in (4, 30):
        scene = run("rope", place=place, distance=1, head=3)
        assert panels(scene)[-1]["data"][0]["y"][1] == pytest.approx(score, abs=1e-3)
        assert scene.question.answer == "same"


def test_the_stretch_lesson_measures_the_loss_that_a_trace_gives():
    model = load("tiny-rope")
    ids = stretch._text(model, 2)
    turns = [torch.tensor([[5, *ids[at:], *ids[:at]]]) for at in range(0, 256, 64)]
    last = [-model.module(turn)[0, 192:256].log_softmax(-1)[range(64), turn[0, 193:]].mean() for turn in turns]
    assert stretch._losses(model, "none", 2)[-1] == pytest.approx(np.mean(last), abs=1e-4)
    assert len(stretch._text(model, 4)) == 512


@pytest.mark.parametrize("name", TINY)
def test_the_lessons_about_the_loaded_model_work_on_each_sample(name):
    assert run("diagram", model=name).question.answer == str(sum(p.numel() for p in load(name).module.parameters()))
    assert run("why", model=name).question.answer == str(len(load(name).trace("我喜欢猫。").tokens) ** 2)
