"""The syllabus's reference values, and the claims that the lessons make."""

import json
import re
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers.models.t5.modeling_t5 import T5Attention

import viz_transformer as vt
from viz_transformer import course
from viz_transformer.course.bench import Bench
from viz_transformer.course.parts import scale, sizes
from viz_transformer.course.parts.why import LONG_SENTENCE
from viz_transformer.model.buckets import distance_buckets
from viz_transformer.viewer.packing import pack

load = cache(lambda name: vt.load(name, download=False))
trace_of = cache(lambda name, text: load(name).trace(text))


class Recording(Bench):
    def show(self, widget, name, value, **details):
        self.controls[name] = list(details.get("labels", [True, False]))
        if widget != "stepper":
            assert self.say(name)


def run(part, text="我喜欢猫。", lang="en", model="translator", controls=None, **values):
    link = {"model": model, "text": text, "lang": lang}
    for name, value in values.items():
        link[f"{part}-{name}"] = json.dumps(value) if isinstance(value, dict) else str(value)
    bench = Recording(part, link, load, trace_of)
    bench.controls = {} if controls is None else controls
    return course.part(part)(bench)


def panels(scene):
    return [inner for row in scene.rows for panel in row for inner in panel.get("panels", [panel])]


def grid(scene, name):
    return next(panel for panel in panels(scene) if panel.get("name", "").startswith(name))


def number(text):
    return float(text.replace("−", "-").replace("∞", "inf"))


def numbers(scene, name):
    """From each cell's written-out result, which has four decimals."""
    return np.array([[number(text.rpartition(" = ")[2]) for text, _ in row] for row in grid(scene, name)["why"]])


def shown(scene, name):
    return np.array([[number(text or "0") for text in row] for row in grid(scene, name)["texts"]])


@pytest.mark.parametrize("part", course.PARTS)
def test_every_part_works_at_the_ends_of_every_control_in_both_languages(part):
    controls = {}
    scenes = [run(part, controls=controls), run(part, "a", "zh"), run(part, LONG_SENTENCE, "zh")]
    for name, options in dict(controls).items():
        for option in (options[0], options[-1], "nonsense"):
            try:
                scenes.append(run(part, lang="zh", **{name: option}))
            except vt.InputError as error:
                assert error.key in ("not_downloaded", "lesson_length")  # noqa: PT017
    for scene in scenes:
        assert scene.question.answer in scene.question.options
        assert len(scene.question.options) > 1
        assert b"NaN," not in pack(scene.rows)
        names = {panel.get("name") for panel in panels(scene)}
        whys = [why for panel in panels(scene) for row in panel.get("why") or [] for why in row]
        assert {source[0] for _, sources in whys for source in sources} <= names


@pytest.mark.parametrize(
    ("part", "values"), [("lookup", {}), ("hand", {}), ("heads", {}), ("heads", {"stage": "join"})]
)
def test_each_written_product_adds_up_and_lights_a_row_and_a_column(part, values):
    whys = [why for panel in panels(run(part, **values)) for row in panel.get("why") or [] for why in row]
    products = [(text, sources) for text, sources in whys if " × " in text]
    assert products
    for text, sources in products:
        left, _, total = text.partition(" = ")
        terms = [np.prod([number(f.strip("()")) for f in term.split(" × ")]) for term in left.split(" + ")]
        assert sum(terms) == pytest.approx(number(total), abs=2e-3)
        assert [source[1:].count(None) for source in sources] == [1, 1]


@pytest.mark.parametrize(("part", "change"), [("cell", {"causal": True}), ("decoder", {"head": 1})])
def test_the_viewer_gets_a_new_run_only_when_a_control_changes(part, change):
    assert run(part).trace is run(part).trace is not run(part, **change).trace


def test_the_soft_lookup():
    scene = run("lookup")
    assert numbers(scene, "Scores").tolist() == [[1.29, 1.01, 0.26]]
    assert numbers(scene, "Weights").tolist() == numbers(scene, "Output").tolist() == [[0.4733, 0.3577, 0.1690]]
    assert "1.39" in scene.finding
    assert scene.question.answer == "up"
    assert run("lookup", q={"0,0": "-1"}).question.answer == "down"


def test_i_love_deep_learning():
    scene = run("hand")
    assert numbers(scene, "Q =").tolist() == [[2, 0, 1], [1, 1, 0], [1, 1, 1], [0, 1, 0]]
    assert numbers(scene, "K =").tolist() == [[0, 2, 1], [1, 1, 2], [1, 1, 1], [1, 0, 1]]
    assert numbers(scene, "V =").tolist() == [[1, 1, 0], [0, 1, 1], [1, 0, 1], [0, 0, 1]]
    assert numbers(scene, "Scores").tolist() == [[1, 4, 3, 3], [2, 2, 2, 1], [3, 4, 3, 2], [2, 1, 1, 0]]
    last = [0.4102, 0.2303, 0.2303, 0.1293]
    weights = [
        [0.0769, 0.4348, 0.2441, 0.2441],
        [0.2808, 0.2808, 0.2808, 0.1576],
        [0.2303, 0.4102, 0.2303, 0.1293],
        last,
    ]
    assert numbers(scene, "Weights =").tolist() == weights
    output = [[0.3210, 0.5118, 0.9231], [0.5616, 0.5616, 0.7192], [0.4605, 0.6405, 0.7697], [0.6405, 0.6405, 0.5898]]
    assert numbers(scene, "Weights·V").tolist() == output
    causal = [[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.2645, 0.4711, 0.2645, 0], last]
    assert numbers(run("hand", causal=True), "Weights =").tolist() == causal
    changed = numbers(run("hand", q={"0,0": "7"}), "Q =") != numbers(scene, "Q =")
    assert str(changed.sum()) == scene.question.answer
    assert (run("cell").trace.heads()[0].explained, run("cell", causal=True).question.answer) == (True, "1")


@pytest.mark.parametrize(
    ("typed", "problem"),
    [(" ", "empty"), ("1,5", "a number"), ("nan", "a number"), ("−∞", "Infinity"), ("1e9", "1000")],
)
def test_a_bad_cell_says_why_and_the_other_edits_stay(typed, problem):
    scene = run("hand", x={"0,0": typed, "3,2": "−２.5"})
    assert list(grid(scene, "X")["errors"]) == ["0,0"]
    assert problem in grid(scene, "X")["errors"]["0,0"]
    assert numbers(scene, "Q =")[[0, 3]].tolist() == [[2, 0, 1], [-2.5, 1, 0]]


@given(
    st.dictionaries(
        st.sampled_from(["0,0", "1,2", "2,1", "9,9"]), st.text(max_size=4) | st.floats(-1000, 1000).map(str)
    )
)
def test_any_edits_give_rows_that_sum_to_one(cells):
    assert numbers(run("hand", x=cells, q=cells, k=cells), "Weights =").sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_the_mean_largest_weight_the_variance_and_the_gradient():
    means = {on: [scale.draw(size, on).largest.mean() for size in scale.SIZES] for on in (False, True)}
    assert means[False] == pytest.approx([0.397, 0.608, 0.795, 0.899, 0.950, 0.965], abs=0.005)
    assert means[True] == pytest.approx([0.397, 0.441, 0.456, 0.461, 0.460, 0.463], abs=0.005)
    assert (scale.draw(256, False).variance, scale.draw(256, True).variance) == pytest.approx((256, 1), rel=0.03)
    assert scale.draw(512, False).slope < scale.draw(512, True).slope / 100


def test_the_transpose_keeps_a_token_in_each_row_and_forgetting_it_does_not():
    def tokens(**values):
        return np.array(grid(run("heads", **values), "Q, head 0")["tints"])[:, 0].tolist()

    assert (tokens(), tokens(mistake=True)) == ([0, 1, 2, 3], [0, 0, 1, 1])
    assert np.array_equal(shown(run("heads"), "Q, head 1"), shown(run("heads"), "Q")[:, 3:])


def test_the_layer_ends_where_the_models_own_does(trace):
    scene = run("block")
    np.testing.assert_allclose(
        shown(scene, "LayerNorm 2"), trace.head(1, 0, "encoder").origin("q").projection.x[:5, :3], atol=6e-3
    )
    text, _ = grid(scene, "LayerNorm 1")["why"][1][2]
    x, mean, spread, gain, shift, result = map(number, re.findall(r"−?\d+\.\d+", text))
    assert (x - mean) / spread * gain + shift == pytest.approx(result, abs=1e-3)
    assert scene.question.answer == "same"
    plain, dropped = shown(scene, "Attention"), shown(run("block", mode="training"), "Attention")
    assert ((dropped == 0) | np.isclose(dropped, plain / 0.9, atol=0.012)).all()
    assert (dropped == 0).sum() > (plain == 0).sum()


def test_text_becomes_the_first_layers_input(trace):
    np.testing.assert_allclose(
        numbers(run("vectors", first=8), "X"), trace.heads()[0].origin("q").projection.x[:, 8:12], atol=1e-4
    )


def test_word_order_shows_only_with_positions():
    off, on = run("swap"), run("swap", positions=True)
    assert np.array_equal(shown(off, "As typed"), shown(off, "Swapped")[::-1, ::-1])
    assert not np.allclose(shown(on, "As typed"), shown(on, "Swapped")[::-1, ::-1], atol=0.02)
    assert off.question.answer == "same"


def test_the_linear_code_depends_on_the_length_and_the_waves_do_not():
    assert (run("codes", code="linear").question.answer, run("codes").question.answer) == ("down", "same")
    table = panels(run("codes", width=4))[1]["data"][0]
    assert table["z"][1].tolist() == pytest.approx([0.8415, 0.5403, 0.0100, 1], abs=1e-4)
    assert table["text"][1][3] == "cos(1 ÷ 10000^(2/4))"


def test_the_buckets_are_t5s():
    offsets = torch.arange(200)[None] - torch.arange(200)[:, None]
    assert torch.equal(distance_buckets(200), T5Attention._relative_position_bucket(offsets))


def test_masks_combine_and_the_two_conventions_hide_the_same_keys():
    values = {"causal": True, "window": True, "cells": {"0,4": 1}}
    expected = (np.tri(5) - np.tri(5, k=-2)) * [1, 1, 1, 0, 0]
    expected[0, 4] = 1
    assert np.array_equal(shown(run("mask", **values), "Mask"), expected)
    opposite = run("mask", **values, convention="hide")
    assert np.array_equal(shown(opposite, "Mask"), 1 - expected)
    assert np.array_equal(numbers(opposite, "Weights")[:4] > 0, expected[:4])


def test_an_inverted_mask_gives_nan_with_infinity_and_a_silent_leak_with_a_billion():
    wrong = {"padding": False, "causal": True, "inverted": True}
    loud, silent = run("mask", **wrong), run("mask", **wrong, fill="billion")
    assert np.isnan(numbers(loud, "Weights")).all(axis=1).tolist() == [False] * 4 + [True]
    assert numbers(silent, "Weights")[4].tolist() == [0.2] * 5
    assert not np.tril(numbers(silent, "Weights"))[:4].any()
    assert ("NaN" in loud.finding, "80%" in silent.finding, loud.question.answer) == (True, True, "1")


def test_each_step_of_generation_is_the_traces_own(trace):
    for step, prediction in enumerate(trace.streams["decoder"].predictions):
        scene = run("generate", step=step)
        chart = panels(scene)[0]
        assert chart["data"][0]["x"][0] == pytest.approx(prediction.probability, abs=1e-4)
        assert grid(scene, "Cached K")["shape"] == f"{step + 1} × 32"
        assert f"{2 * 3 * 256 * (step + 1):,}" in scene.finding
    reads, predicts = grid(scene, "Teacher")["texts"]
    assert (reads[0], reads[1:], predicts[-1]) == ("<en>", predicts[:-1], "</s>")
    assert run("generate", step=2).question.answer == "down"


def test_the_diagram_opens_real_tensors_counts_and_code(trace, saved):
    scene = run("diagram", path="decoder.1.cross_attention.query")
    x = trace.head(1, 0, "cross").origin("q").projection.x
    np.testing.assert_allclose(shown(scene, "Input"), x[:3, :4], atol=6e-3)
    assert (grid(scene, "Output")["shape"], "65,792" in scene.finding) == ("1 × 5 × 256", True)
    assert "cross_attention" in run("diagram", path="decoder").code
    for family in ("llama", "t5", "bert"):
        assert grid(run("diagram", "1 2 3", model=str(saved(family)), path=""), "")


def test_parameter_counts(translator):
    assert [sum(sizes.count(**preset).values()) for preset in sizes.PRESETS.values()] == [57_421_632, 9_374_600]
    ours = sizes.count(9000, 9000, 256, 1024, 3, biases=True, tied=True)
    assert sum(ours.values()) == sum(weight.numel() for weight in translator.module.parameters())
    assert run("sizes").question.answer == "4"
