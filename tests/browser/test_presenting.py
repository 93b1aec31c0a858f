"""Presentation mode, saved figures, keyboards, phones, dark mode and paper."""

import io
import re
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from viz_transformer.checker.puzzles import puzzle
from viz_transformer.course import PARTS
from viz_transformer.worksheet.exercise import exercises
from viz_transformer.worksheet.sheet import document

from .harness import ROOT, cell_centre
from .helpers import field, link_of

VIEWER, BOARD = "[data-testid=arithmetic]", "[data-part]"
LISTENING = ".vt-leave"  # appears a moment after the controls go, and the keys work from then on
VIEWS = [
    (VIEWER, {"order": "labels", "step": 2, "if-scale": 1}),
    (VIEWER, {"order": "next", "stage": "text", "map": "mean", "lang": "zh"}),
    ("[data-testid=comparison]", {"tab": "compare"}),
    (".vt-look-signed .vt-negative", {"tab": "what_if", "sweep": 1}),
    (BOARD, {"tab": "masks"}),
    *((BOARD, {"path": "course", "part": part}) for part in ("hand", "diagram", "families", "experts")),
    (".vt-lead", {"path": "lab"}),
    (BOARD, {"path": "gallery"}),
    (".vt-sheet", {"path": "worksheet"}),
]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_link_of_the_teachers_plan_opens(app, new_page, lang):
    page, links = (
        new_page(app),
        re.findall(r"\(http://127.0.0.1:8501(\S+)\)", (ROOT / "docs/teaching.md").read_text("utf-8")),
    )
    assert len(links) == 12
    for link in links:
        page.goto(f"{app}{link}{'&' if '?' in link else '?'}lang={lang}&present=1")
        expect(page.locator(f"{VIEWER}, {BOARD}, .vt-lead, .vt-sheet").first).to_be_visible()
        expect(page.locator(".vt-message[role=alert], [data-testid=stException]")).to_have_count(0)


@pytest.mark.parametrize(
    ("ready", "link"),
    [
        (VIEWER, {}),
        (".xtitle", {"tab": "positions"}),
        (".xtitle", {"tab": "masks"}),
        ("[data-part=bug]", {"path": "gallery", "bug-line": puzzle(1).answer}),
    ],
)
def test_a_presented_page_needs_no_scrolling(visit, ready, link):
    page = visit(ready, present=1, **link)
    expect(page.locator(LISTENING)).to_be_visible()
    page.wait_for_function(
        """() => [...document.querySelectorAll('[data-testid=stMain], .vt-steps, [role=radiogroup]')]
            .every(part => part.scrollHeight <= part.clientHeight && part.scrollWidth <= part.clientWidth)"""
    )


def test_a_clicker_steps_through_the_arithmetic_and_escape_leaves(visit):
    page = visit()
    page.get_by_role("button", name="More", exact=True).click()
    page.get_by_role("menuitem", name="Present").click()
    expect(field(page)).to_be_hidden()
    expect(page.locator(LISTENING)).to_be_visible()
    for key, step in [("PageDown", "1"), ("ArrowRight", "2"), ("ArrowRight", "3"), ("PageUp", "2")]:
        page.keyboard.press(key)
        expect(page.locator(".vt-now .vt-step i")).to_have_text(step)
    assert link_of(page, present="1", step="2")
    page.keyboard.press("Escape")
    expect(field(page)).to_be_visible()


def test_the_link_follows_a_step_back_that_overtakes_the_servers_answer(app, new_page):
    page, held, sockets = new_page(app), [], []
    page.route_web_socket(re.compile("stream"), lambda socket: sockets.append(socket.connect_to_server()))
    page.goto(f"{app}/?present=1&stage=scores&step=1")
    expect(page.locator(LISTENING)).to_be_visible()
    expect(page.locator(".vt-now .vt-step i")).to_have_text("1")
    assert link_of(page, kind="cross")
    sockets[0].on_message(held.append)  # from here on, no answer reaches the browser
    for key, step in [("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        for _ in range(300):
            if any(f"step={step}".encode() in message for message in held):
                break
            page.wait_for_timeout(100)
    assert re.findall(rb"step=(\d)", b"".join(held)) == [b"2", b"1"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_arrow_keys_walk_the_whole_course(visit, lang):
    page = visit(BOARD, path="course", present=1, lang=lang)
    expect(page.locator(LISTENING)).to_be_visible()
    for part in PARTS[1:]:
        for _ in range(12):  # some parts have steps of their own first
            expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
            before = page.url
            page.keyboard.press("ArrowRight")
            page.wait_for_url(lambda url, before=before: url != before)
            if link_of(page).get("part") == part:
                break
        expect(
            page.locator(f"[data-part={part}]" if part != "decoder" else "[data-testid=heatmap][data-kind=decoder]")
        ).to_be_visible()
        if part == "cell":
            expect(page.locator(VIEWER)).to_be_visible()
    page.keyboard.press("ArrowLeft")
    assert link_of(page, part=PARTS[-2])


@pytest.mark.parametrize(
    ("ready", "link", "figure"),
    [
        (VIEWER, {}, ".vt-heatmap"),
        (VIEWER, {"stage": "lines"}, ".vt-heatmap"),
        (".xtitle", {"tab": "masks"}, ".vt-chart"),
    ],
)
def test_a_figure_downloads_with_its_chinese_and_its_markup_as_text(visit, ready, link, figure):
    page, files = visit(ready, text="猫<狗", **link), {}
    page.locator(figure).first.hover()
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.locator(f"{figure} [data-format={kind}]").first.click()
        files[kind] = download.value.path().read_bytes()
    root = ElementTree.fromstring(files["svg"])
    assert {"猫", "狗"} <= set(root.itertext())
    assert any("<" in text for text in root.itertext())
    picture = Image.open(io.BytesIO(files["png"])).convert("RGB")
    assert picture.width == 3 * int(root.get("width"))
    assert any(blue - green > 80 for _, (_, green, blue) in picture.getcolors(1 << 24))


def test_the_heatmap_works_from_the_keyboard(visit, trace):
    page = visit(query=0, key=0)
    page.get_by_role("application").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp", "ArrowUp", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".vt-spoken")).to_have_text(f"i → like, 欢: {trace.head(2, 4, 'cross').weights[1, 2]:.3f}")
    page.keyboard.press("Enter")
    assert link_of(page, query="1", key="2")


def test_a_tap_pins_a_cell_on_a_phone(visit):
    page = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.get_by_role("application").scroll_into_view_if_needed()
    page.touchscreen.tap(*cell_centre(page, 3, 1, (5, 5)))
    assert link_of(page, query="3", key="1")


@pytest.mark.parametrize(("ready", "link"), VIEWS, ids=range(len(VIEWS)))
def test_a_page_has_no_serious_axe_finding_light_or_dark_and_fits_a_phone(visit, ready, link):
    for look in ({}, {"color_scheme": "dark", "viewport": {"width": 390, "height": 844}}):
        page = visit(ready, **look, **link)
        found = Axe().run(page, ".stHtml, .vt-frame, .vt-board").response["violations"]
        serious = [
            (v["id"], n["html"][:150], n["failureSummary"][:200])
            for v in found
            if v["impact"] in ("serious", "critical")
            for n in v["nodes"]
        ]
        assert serious == []
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
        page.close()


@pytest.mark.parametrize(
    ("text", "language"),
    [("a b", "en"), ("我们喜欢小猫", "zh"), ("extraordinary words never fit narrow columns", "en")],
)
def test_each_sheet_prints_on_one_a4_page(new_page, text, language):
    page = new_page("about:")
    page.set_content(document(exercises(text, students=2, heads=2, masked=True), language, key=True, seed=0))
    beyond = page.locator(".vt-sheet").evaluate_all(
        "all => all.flatMap(s => [s.scrollHeight - s.clientHeight, s.scrollWidth - s.clientWidth])"
    )
    assert not any(beyond)
    pdf = page.pdf(prefer_css_page_size=True)
    assert [round(float(height)) for height in re.findall(rb"/MediaBox \[0 0 \S+ (\S+)\]", pdf)] == [842] * 4


def test_the_worksheet_page_gives_a_sheet_for_each_student(visit):
    page = visit(".vt-sheet", path="worksheet", **{"worksheet-sentence": "猫追狗", "worksheet-students": 3})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the answer keys").click()
    assert download.value.path().read_text("utf-8") == document(
        exercises("猫追狗", seed=1, students=3), "en", key=True, seed=1
    )
