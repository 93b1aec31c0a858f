"""How quickly the home page answers, beside an empty Streamlit round trip in the same run.

python -m benchmarks.home_page
"""

from functools import partial
from statistics import median

import torch

import viz_transformer as vt
from tests.browser.harness import cell_centre

from .stopwatch import chromium, empty_round_trip, enter, in_page, in_python, page_of

FRAME = 1000 / 60
THINGS = "书", "车", "花", "笔", "鱼", "茶", "画"
SENTENCES = {
    "short": [f"我想买{thing}。" for thing in THINGS],
    "medium": [f"如果明天不下雨，我和我的朋友就去城里的商店买{thing}。" for thing in THINGS],
    "longest": [(f"他昨天在商店买了{thing}，今天又卖了。" * 16)[:255] + "。" for thing in THINGS[:3]],
}


def another_head(page, number, rest):
    """Each click is in another layer than the last. The pointer first rests on the thumbnail for `rest` ms."""
    thumbnail = page.locator(f"button[data-kind=encoder][data-layer='{number % 3}'][data-head='{number}']")
    box = thumbnail.bounding_box()

    def click():
        page.mouse.move(box["x"] + 5, box["y"] + 5)
        page.wait_for_timeout(rest)
        page.mouse.down()
        page.mouse.up()

    drawn = "document.querySelector(`[data-testid=heatmap][data-kind=encoder][data-head='${wanted}']`)"
    return in_page(page, "click", click, drawn, number)


def hover(page, row):
    move = partial(page.mouse.move, *cell_centre(page, row, 2, (5, 5)))
    before = page.get_by_test_id("arithmetic").get_attribute("data-query")
    changed = "document.querySelector('[data-testid=arithmetic]').dataset.query !== wanted"
    return in_page(page, "pointermove", move, changed, before)


def main():
    torch.set_num_threads(1)  # as in the app
    model = vt.load("translator")
    model.trace("warm up")
    with chromium() as browser:
        trip = empty_round_trip(browser)
        print(f"empty round trip: {trip:.0f} ms\n")
        print("| Tokens | Translate | Trace | Enter to drawn | Head, at once | Head, after 200 ms | Hover |")
        print("|---" * 7 + "|")
        with page_of(browser, "app.py") as page:
            page.get_by_test_id("arithmetic").wait_for()
            enter(page, "warm up")
            for texts in SENTENCES.values():
                bare, traced = (
                    median(in_python(run, text) for text in texts) for run in (model.translate, model.trace)
                )
                typed = median(enter(page, text) for text in texts)
                switched = [median(another_head(page, n, rest) for n in [*range(1, 8), 0]) / trip for rest in (0, 200)]
                page.mouse.move(*cell_centre(page, 2, 2, (5, 5)))
                pointed = median(hover(page, row) for row in [0, 4, 1, 3] * 3)
                print(
                    f"| {len(texts[0])} | {bare:.0f} ms | {traced:.0f} ms "
                    f"| {typed:.0f} ms: trace + {(typed - traced) / trip:.1f} trips "
                    f"| {switched[0]:.1f} trips | {switched[1]:.1f} trips | {pointed / FRAME:.1f} frames |"
                )


if __name__ == "__main__":
    main()
