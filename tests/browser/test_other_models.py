import numpy as np
import pytest
from playwright.sync_api import expect

import viz_transformer as vt

from .harness import cell_centre
from .helpers import expect_drawn, field, labels, link_of, number, point_at, shown_totals

TEXT = "5 17 9 33 9 41"


def test_only_a_click_starts_a_download(visit, hub):
    hub.requests.clear()
    page = visit(ready="[role=alert]", model="tiny/mixtral", text=TEXT)
    page.wait_for_timeout(500)
    assert not hub.requests
    hub.pause = 1.5
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect_drawn(page, TEXT)
    hub.pause = 0
    expect(visit(model="tiny/mixtral", text=TEXT).get_by_test_id("guess").locator("b")).to_have_count(5)


def test_a_wrong_id_is_explained_and_the_samples_keep_working(visit):
    page = visit(text="狗追猫了")
    page.locator(".st-key-model input").fill("tiny/nothing")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Download").click()
    expect(page.get_by_text("no public model")).to_be_visible()
    expect(field(page)).to_have_value("狗追猫了")
    page.locator(".st-key-model input").click()
    page.get_by_role("option", name="translator").click()
    expect_drawn(page, "狗追猫了")


@pytest.mark.parametrize(
    ("family", "phrases", "way"),
    [
        ("t5", ["No scaling", "Add the bias"], "A bias on the scores"),
        ("bloom", ["Divide by", "Add the bias"], "A bias on the scores"),
        ("gemma2", ["Soft cap", "0.5 × tanh(", "q rotated"], "RoPE turns"),
        ("qwen3", ["QK-norm, RoPE", "k normed", "Heads 3–5 share K/V head 1"], "RoPE turns"),
        ("gpt_oss", ["sink"], "RoPE turns"),
        ("deepseek_v3", ["k rotated"], "RoPE turns"),
    ],
)
def test_the_panel_shows_the_steps_that_the_model_takes(visit, saved, family, phrases, way):
    trace = vt.load(saved(family)).trace(TEXT)
    head = trace.head(0, 4, trace.kinds[0])
    page = visit(model=saved(family), text=TEXT, kind=head.kind, layer=0, head=4, origin=1)
    point_at(page, head, 4, 3)
    for phrase in phrases:
        expect(page.locator(".vt-viewer")).to_contain_text(phrase)
    totals = shown_totals(page)
    assert (totals["score"], totals["output"]) == pytest.approx((head.scores[4, 3], head.output[4, 0]), abs=6e-4)
    assert number(page.locator(".vt-weight").inner_text()) == pytest.approx(head.weights[4, 3], abs=6e-4)
    page.get_by_role("radio", name="Positions").click()
    expect(page.get_by_text(way)).to_be_visible()
    expect(page.get_by_test_id("board").locator(".xtitle")).to_have_count(2)
    page.get_by_role("radio", name="Tables").click()
    expect(page.get_by_text("6 × 6")).to_be_visible()


def test_each_distinct_mask_is_shown(visit, saved):
    page = visit(ready="[data-part=masks]", model=saved("gpt_oss"), text=TEXT, tab="masks")
    expect(page.get_by_text("sliding window of 3 keys")).to_be_visible()
    expect(page.get_by_text("Causal: later tokens")).to_be_visible()


def test_generating_from_the_page(visit, saved):
    page = visit(model=saved("llama"), text=TEXT, layer=2, head=99)
    page.get_by_role("button", name="Generate").click()
    page.locator(".st-key-generate input").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".vt-generated")).to_have_count(3)
    assert link_of(page, generate="3", layer="0", head="0")


def test_every_cell_of_a_thousand_tokens_keeps_its_exact_arithmetic(visit, saved):
    text = " ".join(map(str, np.random.default_rng(0).integers(0, 96, 1024)))
    head = vt.load(saved("bloom")).trace(text).head(1, 5)
    page = visit(model=saved("bloom"), text=text, layer=1, head=5, origin=1)
    expect(page.get_by_test_id("heatmap")).to_contain_text("largest of 4 × 4")
    page.mouse.move(*cell_centre(page, 900, 850, (1024, 1024)))
    page.mouse.down()
    page.mouse.move(*cell_centre(page, 930, 885, (1024, 1024)), steps=3)
    page.mouse.up()
    expect(page.get_by_role("button", name="Show all")).to_be_visible()
    page.get_by_role("button", name="Biased").click()
    expect(page.get_by_test_id("heatmap")).to_have_attribute("data-stage", "biased")

    top, bottom, left, right = map(int, link_of(page, stage="biased")["zoom"].split(","))
    assert labels(page, "queries")[0] == head.query_tokens[top]
    drawn = page.locator(".vt-plot").evaluate("plot => plot.data[0].z.map(row => Array.from(row))")
    np.testing.assert_allclose(drawn, head.steps.stages["biased"][top : bottom + 1, left : right + 1], atol=1e-3)
    for query, key in [(top, left), (bottom, right)]:
        page.mouse.move(*cell_centre(page, query - top, key - left, np.shape(drawn)))
        expect(page.locator(f"[data-testid=arithmetic][data-query='{query}'][data-key='{key}']")).to_be_visible()
        totals = shown_totals(page)
        assert (totals["score"], totals["origin-k"]) == pytest.approx(
            (head.scores[query, key], head.k[key, 0]), abs=6e-4
        )
