"""How quickly a control redraws each part of the course, beside an empty Streamlit round trip in the same run.

python -m benchmarks.course
"""

from functools import cache
from statistics import median

import torch

import viz_transformer as vt
from viz_transformer import course
from viz_transformer.course.bench import Bench

from .stopwatch import chromium, empty_round_trip, in_page, in_python, page_of

TEXT = "她昨天在商店买了两本书。"
STATE = (
    "(document.querySelector('[data-state]')?.dataset.state ?? '') + document.querySelector('.vt-finding').textContent"
)


def switch(key):
    return "click", lambda page, i: page.locator(f".st-key-{key} label").first.click()


def radio(key):
    return "click", lambda page, i: page.locator(f".st-key-{key}").get_by_role("radio").nth(1 - i % 2).click()


def slider(key):
    return (
        "keydown",
        lambda page, i: page.locator(f".st-key-{key}").get_by_role("slider").press(["ArrowRight", "ArrowLeft"][i % 2]),
    )


def typing(selector):
    def act(page, i):
        page.locator(selector).first.fill(str(i + 2))
        page.keyboard.press("Enter")

    return "keydown", act


def selecting(key):
    def act(page, i):
        page.locator(f".st-key-{key} input").fill(f"[{i + 1}]")
        page.keyboard.press("Enter")

    return "keydown", act


CONTROLS = {
    "why": selecting("why-one"),
    "vectors": slider("vectors-first"),
    "lookup": typing("input[data-cell]"),
    "hand": typing("input[data-cell]"),
    "cell": typing("input[data-cell]"),
    "scale": slider("scale-size"),
    "heads": radio("heads-stage"),
    "block": radio("block-norm"),
    "swap": switch("swap-positions"),
    "codes": slider("codes-width"),
    "learned": slider("learned-length"),
    "mask": switch("mask-causal"),
    "decoder": radio("decoder-kind"),
    "generate": ("click", lambda page, i: page.locator(".st-key-forward button").click()),
    "diagram": ("click", lambda page, i: page.locator(f"[data-path='encoder.{i % 3}']").click()),
    "sizes": typing(".st-key-sizes-layers input"),
    "families": ("click", lambda page, i: page.locator(".st-key-families-draw button").click()),
    "sharing": radio("sharing-design"),
    "cache": slider("cache-tokens"),
    "experts": (
        "keydown",
        lambda page, i: (
            page.locator(".st-key-experts-layer input").fill(str(2 + i % 2)),
            page.keyboard.press("Enter"),
        ),
    ),
    "rope": slider("rope-place"),
    "stretch": radio("stretch-way"),
}


def main():
    torch.set_num_threads(1)  # as in the app
    load = cache(vt.load)
    trace_of = cache(lambda name, text: load(name).trace(text))
    link = {"model": "translator", "text": TEXT, "lang": "en"}
    with chromium() as browser:
        trip = empty_round_trip(browser)
        print(
            f"empty round trip: {trip:.0f} ms\n\n| Part | Computing | Redrawn | Trips beyond computing |\n"
            + "|---" * 4
            + "|"
        )
        with page_of(browser, "app.py") as page:
            home = page.url.partition("?")[0]
            for part in course.PARTS:
                own = median(in_python(course.part(part), Bench(part, link, load, trace_of)) for _ in range(5))
                page.goto(f"{home}course?part={part}&text={TEXT}")
                page.locator("[data-part], [data-testid=arithmetic]").first.wait_for()
                page.wait_for_timeout(300)
                event, act = CONTROLS[part]
                times = [
                    in_page(page, event, lambda act=act, i=i: act(page, i), f"{STATE} !== wanted", page.evaluate(STATE))
                    for i in range(6)
                ]
                drawn = median(times[1:])
                print(f"| `{part}` | {own:.0f} ms | {drawn:.0f} ms | {(drawn - own) / trip:.1f} |", flush=True)


if __name__ == "__main__":
    main()
