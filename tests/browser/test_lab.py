from playwright.sync_api import expect

from ..test_training import PAIRS
from .helpers import link_of


def test_a_run_is_watched_paused_scrubbed_saved_and_opened(visit):
    page = visit(".st-key-train", path="lab", **{"lab-task": "copy", "lab-mistake": "unordered"})
    page.get_by_role("button", name="Train").click()
    expect(page.locator("[data-grid='No positions · head 1']")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    box = page.get_by_test_id("board").bounding_box()
    assert box["y"] + box["height"] <= 720

    page = visit("[data-part=lab]", path="lab", **link_of(page))  # as after a restart
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_test_id("sample").first).to_contain_text("→ 3 1 4 5 9 2 6 8 </s>", timeout=90_000)
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("slider").press("Home")
    page.get_by_role("radio", name="Open this step").click()
    expect(page.get_by_text("Correct: step 1.")).to_be_visible()
    page.locator("[data-grid^='6.'] [data-cell='0,4']").hover()
    expect(page.locator(".vt-line")).to_contain_text("−rate × m̂")

    for answer in ("Saved.", "already a model called"):
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text(answer)).to_be_visible()
    page.get_by_role("button", name="Explore").click()
    page.get_by_role("combobox", name="Model").fill("my-c")
    page.get_by_role("option", name="my-copy").click()
    expect(page.get_by_test_id("overview")).to_have_attribute("data-text", "3 1 4 5 9 2 6 8")


def test_own_text_is_shown_as_read_before_it_is_trained_on(visit):
    page = visit(".st-key-train", path="lab", **{"lab-task": "text"})
    expect(page.get_by_role("button", name="Train")).to_be_disabled()
    rows = ["我的句子", "中文;英文", "<b>粗</b>;*bold* $1$", *map(";".join, PAIRS)]
    file = {"name": "句子.csv", "mimeType": "text/csv", "buffer": "\r\n".join(rows).encode("gbk")}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Read 13 Chinese and English pairs.")).to_be_visible()
    expect(page.get_by_test_id("read").locator("tr").first.locator("td")).to_have_text(["<b>粗</b>", "*bold* $1$"])
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("Loss on unseen text")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
