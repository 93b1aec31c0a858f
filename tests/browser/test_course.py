import pytest
from playwright.sync_api import expect

from viz_transformer.course import PARTS

from .helpers import field, link_of, submit

DRAWN = "[data-testid=board][data-part], [data-testid=arithmetic]"


def cell(page, name, place):
    return page.locator(f'[data-grid^="{name}"] [data-cell="{place}"]').first


def paste(target, text):
    target.evaluate(
        """(cell, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", text);
            cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        text,
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_next_walks_the_course_with_controls_and_picture_on_one_screen(visit, lang):
    page = visit(DRAWN, path="course", lang=lang)
    for part in PARTS:
        ready = f"[data-part={part}]" if part != "decoder" else "[data-testid=heatmap][data-kind=decoder]"
        expect(page.locator(ready)).to_be_visible()
        for area in page.locator(".st-key-controls, .st-key-quiz, .vt-board, .vt-viewer").all():
            box = area.bounding_box()
            assert box["y"] + box["height"] <= 720, part
        if part != PARTS[-1]:
            page.locator(".st-key-next button").click()


def test_edits_flow_downstream_and_survive_a_change_of_language_and_page(visit):
    page = visit(DRAWN, path="course", part="hand")
    submit(page, "狗追猫")
    for place, text in {"0,0": "3", "0,1": "oops", "0,2": "2"}.items():
        cell(page, "X", place).fill(text)
        page.keyboard.press("Tab")
    expect(cell(page, "Q =", "0,0")).to_have_text("5")
    expect(page.get_by_role("alert")).to_contain_text("Type a number")
    cell(page, "Q =", "0,0").hover()
    expect(page.locator(".vt-line")).to_have_text("3 × 1 + 0 × 0 + 2 × 1 = 5")
    lit = page.locator("[data-lit='']").evaluate_all("all => all.map(cell => cell.dataset.cell)")
    assert lit == ["0,0", "0,1", "0,2", "0,0", "1,0", "2,0"]

    page.get_by_role("radio", name="中文").click()
    page.get_by_role("button", name="探索").click()
    expect(page.get_by_test_id("overview")).to_have_attribute("data-text", "狗追猫")
    page.get_by_role("button", name="课程").click()
    expect(cell(page, "X", "0,1")).to_have_value("oops")
    expect(field(page)).to_have_value("狗追猫")
    page.get_by_role("button", name="重置").click()
    expect(cell(page, "Q =", "0,0")).to_have_text("2")
    expect(cell(page, "X", "0,1")).to_have_value("0")


def test_a_lessons_example_goes_into_the_sentence_field(visit):
    page = visit(DRAWN, path="course", part="vectors")
    page.get_by_role("button", name="Try 我爱你").click()
    expect(field(page)).to_have_value("我爱你")
    expect(page.locator("[data-grid=X]")).to_contain_text("爱")


def test_a_block_from_a_spreadsheet_is_pasted_if_it_fits(visit):
    page = visit(DRAWN, path="course", part="lookup")
    paste(cell(page, "Values", "2,2"), "1\t2\r\n")
    expect(page.get_by_role("alert")).to_contain_text("does not fit")
    paste(cell(page, "Values", "0,0"), "2\t0\r\n2\t-1\r\n2\t0\r\n")
    expect(cell(page, "Output", "0,1")).to_have_text("−0.3577")


def test_the_mask_editor_and_its_question(visit):
    page = visit(DRAWN, path="course", part="mask")
    cell(page, "Mask", "1,0").click()
    expect(cell(page, "Weights", "1,0")).to_have_text("0")
    page.get_by_role("button", name="The tutorials' bug").click()
    expect(cell(page, "Weights", "4,0")).to_have_text("NaN")
    page.locator(".st-key-quiz").get_by_text("4", exact=True).click()
    expect(page.locator(".st-key-quiz")).to_contain_text("The answer is: 1.")


def test_generation_plays_pauses_and_steps_back(visit):
    page = visit(DRAWN, path="course", part="generate", text="动物没有穿过马路，因为它太累了。")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_test_id("finding")).to_contain_text("the animal didn't")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    step = int(link_of(page)["generate-step"])
    page.wait_for_timeout(1600)
    page.get_by_role("button", name="Back").click()
    assert link_of(page, **{"generate-step": str(step - 1)})


def test_playing_stops_at_the_end(visit):
    page = visit(DRAWN, path="course", part="generate", **{"generate-step": 2})
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_test_id("finding")).to_contain_text("</s>")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_part_of_the_diagram_opens(visit):
    page = visit(DRAWN, path="course", part="diagram")
    for path in ("decoder.2", "decoder.2.feed_forward", "decoder.2.feed_forward.expand"):
        page.locator(f'[data-path="{path}"]').click()
    expect(page.get_by_test_id("finding")).to_contain_text("263,168")
    expect(page.locator("[data-grid=Output]")).to_contain_text("1 × 5 × 1024")
