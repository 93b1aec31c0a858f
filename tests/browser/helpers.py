import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from .harness import cell_centre


def field(page):
    return page.locator(".st-key-text input")


def submit(page, text):
    field(page).fill(text)
    field(page).press("Enter")


def expect_drawn(page, text):
    expect(page.get_by_test_id("overview")).to_have_attribute("data-text", text)


def link_of(page, **expected):
    """The link's values, once it holds the expected ones."""

    def values(url):
        return dict(parse_qsl(urlsplit(url).query))

    page.wait_for_url(lambda url: expected.items() <= values(url).items())
    return values(page.url)


def choose_head(page, kind, layer, head):
    marks = f"[data-kind={kind}][data-layer='{layer}'][data-head='{head}']"
    page.get_by_test_id("overview").locator(marks).click()
    expect(page.locator(f"[data-testid=heatmap]{marks}")).to_be_visible()


def point_at(page, head, query, key):
    page.mouse.move(*cell_centre(page, query, key, head.weights.shape))
    expect(page.locator(f"[data-testid=arithmetic][data-query='{query}'][data-key='{key}']")).to_be_visible()


def number(text):
    return float(re.sub(r"[ =]", "", text).replace("−", "-"))


def shown_totals(page):
    """Each sum's total, having checked that the parts on screen add up to it."""
    sums = page.locator("[data-sum]").evaluate_all(
        """sums => sums.map(sum => [
            sum.dataset.sum, [...sum.querySelectorAll('[data-part], [data-total]')].map(part => part.textContent)
        ])"""
    )
    for _, (*parts, total) in sums:
        assert sum(map(number, parts)) == pytest.approx(number(total), abs=1e-9)
    return {name: number(texts[-1]) for name, texts in sums}


def labels(page, side):
    return page.locator(f"[data-labels={side}] span").all_text_contents()


def overflow(page):
    """Pixels of the page, the overview and the arithmetic that need scrolling to."""
    parts = page.locator("[data-testid=stMain], .vt-blocks, .vt-steps")
    return parts.evaluate_all("parts => parts.map(p => p.scrollHeight - p.clientHeight)")
