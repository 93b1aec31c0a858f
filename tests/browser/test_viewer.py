import numpy as np
import pytest
from playwright.sync_api import expect

from .harness import cell_centre
from .helpers import choose_head, labels, link_of, number, overflow, point_at, shown_totals

SENTENCE = "她昨天在商店买了两本书。"


def test_pointing_at_a_cell_writes_out_the_models_own_sums_without_the_server(visit, translator):
    page = visit(text=SENTENCE, kind="cross", layer=2, head=5, origin=1)
    head = translator.trace(SENTENCE).head(2, 5, "cross")
    sent = []
    session = page.context.new_cdp_session(page)
    session.on("Network.webSocketFrameSent", lambda event: event["response"]["opcode"] < 3 and sent.append(event))
    session.send("Network.enable")
    for query, key in [(0, 0), (3, 7), (len(head.q) - 1, 11), (1, 2)]:
        point_at(page, head, query, key)
        expected = {
            "origin-q": head.q[query, 0],
            "origin-k": head.k[key, 0],
            "origin-v": head.v[key, 0],
            "score": head.scores[query, key],
            "softmax": 1 / head.weights[query].max(),
            "output": head.output[query, 0],
        }
        assert shown_totals(page) == pytest.approx(expected, abs=6e-4)
        assert number(page.locator(".vt-weight").inner_text()) == pytest.approx(head.weights[query, key], abs=6e-4)
    assert not sent


def test_a_folded_sum_opens_and_another_dimension_can_be_chosen(visit, trace):
    page = visit(kind="encoder", layer=0, head=1, query=1, key=2)
    head = trace.head(0, 1, "encoder")
    page.get_by_role("button", name="28 more").click()
    parts = [number(text) for text in page.locator("[data-sum=score] [data-part]").all_text_contents()]
    assert parts[:32] == pytest.approx(head.q[1] * head.k[2], abs=6e-4)
    assert sum(map(abs, parts[32:])) < 0.017  # what is left is rounding alone
    bars = page.locator("[data-vector=q] svg")
    bars.click(position={"x": bars.bounding_box()["width"] - 2, "y": 5})
    assert shown_totals(page)["output"] == pytest.approx(head.output[1, 31], abs=6e-4)


def test_a_click_pins_a_cell_and_the_link_brings_it_back(visit, trace):
    page = visit()
    choose_head(page, "decoder", 1, 6)
    head = trace.head(1, 6, "decoder")
    page.mouse.click(*cell_centre(page, 1, 3, head.weights.shape))
    point_at(page, head, 4, 0)
    page.mouse.move(5, 5)
    for _ in range(2):
        expect(page.locator("[data-testid=arithmetic][data-query='1'][data-key='3']")).to_contain_text("hidden:")
        link = link_of(page, kind="decoder", layer="1", head="6", query="1", key="3")
        assert {"model", "text", "lang"} <= link.keys()
        page.reload()
    expect(page.get_by_test_id("heatmap").locator("footer")).to_contain_text("masked")


def test_each_stage_draws_its_own_numbers(visit, trace):
    page = visit(kind="decoder", layer=0, head=2)
    head = trace.head(0, 2, "decoder")
    scaled = head.scores * head.scale
    masked, weights = (np.where(head.visible, values, np.nan) for values in (scaled, head.weights))
    for stage, expected in {"Scores": head.scores, "Scaled": scaled, "Masked": masked, "Weights": weights}.items():
        page.get_by_role("button", name=stage, exact=True).click()
        drawn = page.locator(".vt-plot").evaluate("plot => plot.calcdata[0][0].z.map(row => Array.from(row))")
        np.testing.assert_allclose(np.array(drawn, dtype=float), expected, atol=1e-4)
    page.get_by_role("button", name="Lines").click()
    expect(page.locator(".vt-lines line[data-query]")).to_have_count(int((head.weights >= 0.02).sum()))
    page.locator(".vt-lines text[data-query='3']").hover()
    expect(page.get_by_test_id("arithmetic")).to_have_attribute("data-key", str(head.weights[3].argmax()))


def test_a_lecturer_reveals_one_step_at_a_time(visit):
    page = visit()
    page.get_by_role("button", name="Step by step").click()
    assert shown_totals(page) == {}
    for stage, sums in [("scores", 1), ("scaled", 1), ("masked", 1), ("weights", 2), ("weights", 3)]:
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_test_id("heatmap")).to_have_attribute("data-stage", stage)
        assert len(shown_totals(page)) == sums
    assert link_of(page, step="6")


def test_a_head_that_the_pointer_rested_on_opens_at_once_with_its_own_numbers(visit, trace):
    page = visit()
    thumbnail = page.locator("button[data-kind=decoder][data-layer='2'][data-head='3']")
    thumbnail.hover()
    page.wait_for_timeout(1500)
    shown = thumbnail.evaluate("b => (b.click(), {...document.querySelector('[data-testid=heatmap]').dataset})")
    assert (shown["kind"], shown["layer"], shown["head"]) == ("decoder", "2", "3")
    head = trace.head(2, 3, "decoder")
    point_at(page, head, 3, 1)
    assert shown_totals(page)["score"] == pytest.approx(head.scores[3, 1], abs=6e-4)


def test_quick_clicks_end_on_the_last_head(visit):
    page = visit()
    page.evaluate(
        "[...document.querySelectorAll('[data-testid=overview] button')].slice(0, 12).forEach(b => b.click())"
    )
    expect(page.locator("[data-testid=heatmap][data-kind=encoder][data-layer='1'][data-head='3']")).to_be_visible()
    assert link_of(page, kind="encoder", layer="1", head="3")


@pytest.mark.parametrize("text", ["the dog saw the other dog", "人人为我，我为人人", "9 1 100 007 2031-04"])
def test_every_token_keeps_its_own_place_with_row_0_on_top(visit, translator, text):
    page = visit(text=text, kind="encoder")
    tokens = translator.trace(text).heads()[0].key_tokens
    assert labels(page, "keys") == labels(page, "queries") == tokens
    heights = page.locator("[data-labels=queries] span").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect().y)"
    )
    assert heights == sorted(heights)
    expect(page.locator(".vt-queries b")).to_contain_text("Query")
    expect(page.locator(".vt-keys b")).to_contain_text("Key")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_one_screen_holds_it_all(visit, lang):
    page = visit(lang=lang, text="动物没有穿过马路，因为它太累了。")
    expect(page.get_by_test_id("overview").locator("button[data-head]")).to_have_count(72)
    assert overflow(page) == [0, 0, 0]


def test_a_long_sentence_zooms_and_keeps_its_arithmetic(visit, translator):
    text = "我昨天在公园里看见了一只很大的狗" * 16
    page = visit(text=text, kind="encoder", layer=1, head=1)
    expect(page.get_by_role("status").filter(has_text="longer than")).to_be_visible()
    page.mouse.move(*cell_centre(page, 100, 40, (256, 256)))
    page.mouse.down()
    page.mouse.move(*cell_centre(page, 130, 70, (256, 256)), steps=4)
    page.mouse.up()
    page.wait_for_function("document.querySelector('.vt-plot').layout.xaxis.range[0] > 30")
    page.mouse.move(*cell_centre(page, 0, 0, (99, 99)))
    panel = page.get_by_test_id("arithmetic")
    query, key = (int(panel.get_attribute(f"data-{side}")) for side in ("query", "key"))
    assert (query, key) == pytest.approx((100, 40), abs=1)
    score = translator.trace(text).head(1, 1, "encoder").scores[query, key]
    assert shown_totals(page)["score"] == pytest.approx(score, abs=6e-4)
    page.mouse.dblclick(*cell_centre(page, 0, 0, (2, 2)))
    page.wait_for_function("document.querySelector('.vt-plot').layout.xaxis.range[0] < 0")
