import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import viz_transformer as vt

from .helpers import choose_head, expect_drawn, field, labels, link_of, submit


def test_an_example_is_there_before_anything_is_typed_and_typing_replaces_it(visit, translator):
    page = visit(query=1, key=1)
    expect(page.get_by_test_id("translation")).to_have_text("I like cats.")
    submit(page, "Where is my bag?")
    expect_drawn(page, "Where is my bag?")
    expect(page.get_by_test_id("translation")).to_have_text(translator.translate("Where is my bag?"))
    assert "query" not in link_of(page, text="Where is my bag?")
    page.go_back()
    expect_drawn(page, "我喜欢猫。")
    expect(field(page)).to_have_value("我喜欢猫。")


def test_a_preset_and_a_forced_translation(visit):
    page = visit()
    page.get_by_role("button", name="Your translation").click()
    page.locator(".st-key-target input").fill("I hate dogs.")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("translation")).to_have_text("I hate dogs.")
    expect(page.get_by_test_id("heatmap")).to_contain_text("hate → dogs")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Examples").click()
    page.get_by_role("menuitem", name="狗追猫").click()
    expect_drawn(page, "狗追猫")
    expect(page.get_by_test_id("tokens")).to_have_text("狗追猫。added")
    assert "target" not in link_of(page, text="狗追猫")


def test_a_links_translation_is_in_its_box_when_that_is_opened_later(visit):
    page = visit(text="狗追猫", target="I hate dogs.")
    for text, tab in (("Masks", "masks"), ("Positions", "positions")):
        page.get_by_role("radio", name=text).click()
        assert link_of(page, tab=tab)["target"] == "I hate dogs."
        page.get_by_role("button", name="Your translation").click()
        expect(page.locator(".st-key-target input")).to_have_value("I hate dogs.")
        page.keyboard.press("Escape")

    page.get_by_role("button", name="Your translation").click()
    page.locator(".st-key-target input").fill("I like dogs.")
    page.get_by_test_id("translation").click()  # leaving the box counts as Enter
    expect(page.get_by_test_id("translation")).to_have_text("I like dogs.")


def test_it_starts_in_the_browsers_language_and_keeps_the_sentence(visit):
    page = visit(locale="zh-CN", text="狗追猫")
    expect(page.get_by_test_id("arithmetic")).to_contain_text("逐步演示")
    page.get_by_role("radio", name="EN").click()
    expect(page.get_by_test_id("arithmetic")).to_contain_text("Step by step")
    expect(page.get_by_test_id("overview")).to_contain_text("Cross-attention")
    expect(field(page)).to_have_value("狗追猫")


def test_positions_masks_and_tables_are_one_click_away(visit, trace):
    page = visit()
    choose_head(page, "decoder", 2, 4)
    for tab, charts in [("Positions", 2), ("Masks", 3)]:
        page.get_by_role("radio", name=tab).click()
        expect(page.get_by_test_id("board").locator(".xtitle")).to_have_count(charts)
    expect(page.get_by_text("10 of 25 pairs")).to_be_visible()
    page.get_by_role("radio", name="Tables").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_bytes() == vt.to_csv(vt.table(trace.head(2, 4, "decoder")))
    page.get_by_role("radio", name="中文").click()
    page.get_by_role("radio", name="注意力").click()
    expect(page.get_by_test_id("heatmap")).to_have_attribute("data-head", "4")
    assert labels(page, "keys") == trace.head(2, 4, "decoder").key_tokens


def test_text_stays_text(visit):
    text = "<s> a<br>b &amp; $4 or $7 %{z} *x* :red[y] </script> =1+1"
    page = visit(text=text, target=text, kind="decoder")
    expect_drawn(page, text)
    expect(page.get_by_test_id("translation")).to_have_text(text)
    expect(page.get_by_role("status").first).to_contain_text("“<”")
    assert labels(page, "keys")[0] == "<zh>"
    expect(visit(ready="[role=alert]", model=text).get_by_role("alert")).to_contain_text(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("  ", "Type a sentence"), ("猫" * 257, "257 tokens"), ("cat " * 250_000, "1,000,000 characters")],
    ids=["blank", "one too many", "1 MB"],
)
def test_a_refusal_names_the_cause_and_keeps_the_text(visit, text, cause):
    page = visit()
    submit(page, text)
    expect(page.get_by_role("alert")).to_contain_text(cause)
    assert field(page).input_value() == text
    submit(page, "a")
    expect_drawn(page, "a")


def test_a_stale_link_falls_back(visit):
    page = visit(text="hi", layer=99, head="x", kind="no", query=40, key=-1, lang="fr", tab="?", stage="?")
    assert "query" not in link_of(page, kind="cross", layer="0", head="0", lang="en")


def test_enter_inside_an_input_method_does_not_run(visit):
    page = visit()
    field(page).fill("我爱")
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    session.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    page.wait_for_timeout(700)
    expect_drawn(page, "我喜欢猫。")
    session.send("Input.insertText", {"text": "你"})
    page.keyboard.press("Enter")
    expect_drawn(page, "我爱你")


def test_visitors_see_only_their_own_run_also_after_an_interrupted_one(visit):
    first, second = visit(), visit()
    submit(first, "猫" * 200)
    submit(second, "Good night.")
    submit(first, "早上好。")
    expect_drawn(first, "早上好。")
    expect_drawn(second, "Good night.")
    assert (labels(first, "keys"), labels(second, "keys")) == (list("早上好。"), ["good", "night", "."])


def test_the_server_listens_on_one_loopback_address_and_logs_nothing_odd(visit, app, server_log):
    visit()
    with pytest.raises(OSError, match=r"refused|timed out"):  # a server on every interface would answer here
        socket.create_connection(("127.0.0.2", urlsplit(app).port), timeout=2)
    log = server_log.read_text().lower()
    assert not [word for word in ("warning", "error", "email", "usage statistics", "network url") if word in log]
