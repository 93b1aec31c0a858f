"""Timing in the browser, from the user's event to the frame that shows its result."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from playwright.sync_api import sync_playwright

from tests.browser.harness import NO_BROWSER, ROOT, launch, serving

# A message posted from an animation frame arrives once that frame is painted.
_ARM = """([type, done, wanted]) => {
  const isDone = new Function("wanted", `return ${done}`);
  window.timed = new Promise((resolve) => {
    const start = (event) => {
      if (type === "keydown" && !/^(Enter|Arrow)/.test(event.key)) return;
      removeEventListener(type, start, true);
      const check = () => {
        if (performance.now() - event.timeStamp > 60000) return resolve(Infinity);
        if (!isDone(wanted)) return requestAnimationFrame(check);
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now() - event.timeStamp);
        channel.port2.postMessage(0);
      };
      requestAnimationFrame(check);
    };
    addEventListener(type, start, true);
  });
}"""
OVERVIEW_DRAWN = "document.querySelector('[data-testid=overview]')?.dataset.text === wanted"


def in_page(page, event, act, done, wanted):
    """Milliseconds from the `event` that `act` causes until the JavaScript expression `done` holds on screen."""
    page.evaluate(_ARM, [event, done, wanted])
    act()
    elapsed = page.evaluate("timed")
    page.wait_for_timeout(150)
    return elapsed


def enter(page, text, done=OVERVIEW_DRAWN):
    field = page.locator(".st-key-text input")
    field.fill(text)
    page.wait_for_timeout(100)
    return in_page(page, "keydown", lambda: page.keyboard.press("Enter"), done, text)


def in_python(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield launch(playwright) or sys.exit(NO_BROWSER)


@contextmanager
def page_of(browser, script, link=""):
    """A script served with the app's own settings, open at 1280 × 720."""
    command = [sys.executable, "-m", "streamlit", "run", ROOT / script, "--server.port"]
    with tempfile.TemporaryDirectory() as folder, serving(command, Path(folder) / "log", cwd=ROOT) as url:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        page.goto(f"{url}/?{link}")
        yield page
        page.close()


def empty_round_trip(browser):
    with page_of(browser, "benchmarks/empty_page.py") as page:
        echoed = "document.querySelector('[data-testid=stText]')?.textContent === wanted"
        # A trip takes one frame or two, so its median would jump between those from run to run.
        return mean([enter(page, f"trip {i}", echoed) for i in range(33)][3:])
