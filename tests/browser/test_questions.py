"""Finding heads, derived maps, comparing, what-ifs and findings, on the page."""

import re

import pytest
from playwright.sync_api import expect

import viz_transformer as vt
from viz_transformer.course.findings import FINDINGS

from .harness import cell_centre
from .helpers import labels, link_of, shown_totals, submit


def ranked(page):
    buttons = page.get_by_test_id("ranking").locator("button")
    return [
        tuple(place) for place in buttons.evaluate_all("all => all.map(({dataset: d}) => [d.kind, +d.layer, +d.head])")
    ]


def places(frame):
    return list(frame[["kind", "layer", "head"]].itertuples(index=False, name=None))


def test_the_overview_sorts_and_labels_the_heads(visit, trace):
    page = visit()
    page.get_by_label("Arrange the heads").select_option("previous")
    expect(page.get_by_test_id("ranking")).to_be_visible()
    assert ranked(page)[:5] == places(vt.head_scores(trace).nlargest(5, "previous"))
    page.get_by_label("Arrange the heads").select_option("link")
    page.mouse.click(*cell_centre(page, 1, 2, (5, 5)))
    expect(page.get_by_test_id("overview")).to_contain_text("from “i” to “欢”")
    assert ranked(page)[:5] == places(vt.linking_heads(trace, 1, 2, "cross"))[:5]
    page.get_by_label("Arrange the heads").select_option("labels")
    expect(page.locator("button[data-kind=encoder][data-layer='0'][data-head='0']")).to_have_attribute("data-sign", ",")


def test_the_sentence_is_tinted_by_the_chosen_token(visit, trace):
    page = visit(stage="text")
    page.locator(".vt-asking [data-query='1']").hover()
    expect(page.get_by_test_id("tinted").locator("small")).to_have_text(
        [f"{w:.2f}" for w in trace.head(2, 4, "cross").weights[1]]
    )


@pytest.mark.parametrize("text", ["unbelievably good", "unbelievably good and " * 30])
def test_a_derived_map_writes_out_its_own_derivation(visit, translator, text):
    page, trace = visit(text=text, kind="encoder", layer=1, head=2), translator.trace(text)
    page.get_by_role("button", name="Whole words").click()
    page.get_by_role("button", name="Hide special tokens").click()
    for name in ("mean", "rollout", "norm", "entropy"):
        page.get_by_label("Map", exact=True).select_option(name)
        expect(page.locator(f"[data-sum={name}]")).to_be_visible()
        found = vt.attention_map(trace, trace.head(1, 2, "encoder"), name, merge_words=True, hide_special=True)
        page.mouse.move(*cell_centre(page, 0, 1, found.values.shape))
        expect(page.locator("[data-testid=arithmetic][data-query='0'][data-key='1']")).to_contain_text(
            f"= {found.values[0, 1]:.3f}"
        )
        assert set(shown_totals(page)) == {name, "pieces"}
    assert labels(page, "keys")[0] == "unbelievably"
    expect(page.get_by_test_id("heatmap")).to_contain_text(f"take {100 * found.hidden_share:.0f} %")


def test_two_runs_are_compared_and_a_click_asks_about_one_cell(visit, translator, trace):
    page = visit("[data-testid=comparison]", tab="compare")
    comparison = vt.compare(trace, translator.trace("我喜欢狗。"))
    assert ranked(page)[:5] == places(comparison.rank())[:5]
    box = page.locator(".vt-box").nth(1).bounding_box()
    page.mouse.click(box["x"] + 0.7 * box["width"], box["y"] + 0.5 * box["height"])
    expect(page.get_by_test_id("comparison")).to_contain_text("change in like → 猫")
    assert ranked(page)[:5] == places(comparison.rank(2, 3, kind="cross"))[:5]
    other = visit("[data-testid=comparison]", tab="compare", model2="tiny-gpt", layer2=3)
    expect(other.get_by_test_id("comparison")).to_contain_text("tiny-gpt decoder · layer 3")


def test_a_what_if_reruns_the_model_for_this_visitor_alone_and_is_marked(visit):
    page, other = visit("[data-part=what_if]", text="猫追狗", tab="what_if"), visit(text="狗追猫")
    page.get_by_text("Turn off positions").click()
    expect(page.get_by_test_id("before")).to_contain_text("The cat chases the dog.")
    expect(page.get_by_test_id("after")).to_contain_text("The dog chases the cat.")
    for cell in ("2,4", "0,1"):
        page.locator(f"[data-grid=Cross-attention] [data-cell='{cell}']").click()
    page.get_by_role("button", name="Block a query").click()
    boxes = page.get_by_test_id("stPopoverBody").get_by_role("combobox")
    expect(boxes.first).to_have_value("Cross-attention")
    expect(boxes.nth(1)).to_have_value(re.compile(r"^\[6\]"))
    page.get_by_role("button", name="Block in every head").click()
    link = link_of(page, **{"if-positions": "off", "if-off": "cross.0.1,cross.2.4", "if-blocked": "cross.*.*.6.0"})
    expect(page.get_by_test_id("altered")).to_contain_text("blocked: cross (*, *)")

    again = visit(**link | {"tab": "attention"})
    expect(again.get_by_test_id("heatmap")).to_contain_text("turned off")
    submit(other, "猫追狗")
    expect(other.get_by_test_id("translation")).to_have_text("The cat chases the dog.")
    expect(other.get_by_test_id("altered")).to_have_count(0)


def test_a_switch_that_cannot_apply_says_why_and_a_bad_link_can_be_undone(visit):
    page = visit("[data-part=what_if]", model="tiny-t5", tab="what_if")
    expect(page.get_by_text("This model does not scale its scores.")).to_be_visible()
    page = visit("[role=alert]", **{"if-off": "cross.9.9"})
    page.get_by_role("button", name="Undo all changes").click()
    expect(page.get_by_test_id("arithmetic")).to_be_visible()


def test_the_sweep_fills_the_grid_and_can_be_cancelled(visit, translator):
    page = visit("[data-part=what_if]", tab="what_if")
    page.get_by_role("button", name="Try each in turn").click()
    sweep = vt.sweep(translator, "我喜欢猫。")
    worst = sweep.to_frame().query("kind == 'cross'").iloc[0]
    cell = page.locator(f"[data-grid=Cross-attention] [data-cell='{worst.layer},{worst['head']}']")
    expect(cell).to_have_text(f"−{-100 * worst.change / sweep.probability:.0f}")

    slow = visit("[data-part=what_if]", tab="what_if", text="猫追狗" * 80, target="the cat " * 120)
    slow.get_by_role("button", name="Try each in turn").click()
    expect(slow.get_by_text("of 72 heads")).to_be_visible()
    slow.get_by_role("button", name="Cancel").click()
    expect(slow.get_by_role("button", name="Try each in turn")).to_be_visible()


def test_a_finding_opens_in_one_click_and_its_caption_goes_with_its_sentence(visit):
    page = visit()
    for name in [name for name, finding in FINDINGS.items() if finding.link["model"] == "translator"]:
        page.get_by_role("radio", name="Findings").click()
        page.locator(f".st-key-finding_{name} button").click()
        link_of(page, finding=name)
        expect(page.get_by_test_id("caption")).to_be_visible()
    submit(page, "你好")
    expect(page.get_by_test_id("caption")).to_have_count(0)
