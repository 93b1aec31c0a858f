import pytest
from playwright.sync_api import expect

from viz_transformer.checker.puzzles import CHANGES, puzzle

from .helpers import link_of

BOARD = "[data-testid=board][data-part=bug]"


def line(page, number):
    return page.locator(".st-key-bug-code [data-testid=stRadioOption]").nth(number - 1)


def test_a_round_of_spot_the_bug(visit):
    page, first = visit(BOARD, path="gallery"), puzzle(1)
    expect(page.locator(".st-key-bug-own code")).to_contain_text("viz-transformer check")
    expect(page.locator("input[type=file], textarea")).to_have_count(0)
    shown = page.locator("[data-grid='What it has'] [data-cell]").all_text_contents()
    assert shown == [f"{cell:.2f}" for row in first.fault.picture.found.cells for cell in row]

    line(page, 3).click()
    expect(page.get_by_role("status").filter(has_text="Not line 3")).to_be_visible()
    line(page, first.answer).click()
    expect(page.locator("[data-kind=softmax-axis]")).to_contain_text(first.fault.message)

    page.locator(".st-key-bug-mended label").click()
    expect(page.get_by_test_id("mended")).to_contain_text("Faults: 0")
    expect(line(page, first.answer)).to_contain_text("dim=-1")
    link_of(page, **{"bug-line": str(first.answer), "bug-mended": "True"})

    page.get_by_text("中文").click()
    expect(page.get_by_test_id("mended")).to_contain_text("错误 0 个")
    page.locator(".st-key-to_lesson button").click()
    expect(page.locator(f"[data-testid=board][data-part={first.fault.lesson}]")).to_be_visible()


@pytest.mark.parametrize(("lang", "last"), [("en", len(CHANGES)), ("zh", 4)])
def test_the_answers_fit_one_screen(visit, lang, last):
    page = visit(BOARD, path="gallery", lang=lang)
    for number in range(1, last + 1):
        page.locator(".st-key-reveal button").click()
        expect(page.locator("[data-kind]")).to_contain_text(puzzle(number).fault.said("message", lang))
        box = page.locator(".st-key-bug-own").bounding_box()
        assert box["y"] + box["height"] <= 720, number
        assert page.locator(".st-key-bug-code [role=radiogroup]").evaluate("e => e.scrollWidth <= e.clientWidth")
        if number < last:
            page.locator(".st-key-next button").click()


def test_a_stale_link_falls_back(visit):
    page = visit(BOARD, path="gallery", **{"bug-puzzle": "99", "bug-line": "x", "bug-mended": "True"})
    expect(page.locator(".st-key-reveal button")).to_be_visible()


def test_a_report_opens_offline_and_fits_a_phone(new_page, tmp_path):
    report, path = puzzle(2).report, tmp_path / "report.html"
    report.save_html(path, "zh")
    page = new_page(path.as_uri())
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(path.as_uri())
    expect(page.locator("[data-kind=mask-inverted] h2")).to_have_text(report.faults[0].said("message", "zh"))
    expect(page.locator("[data-kind=mask-inverted] table")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
