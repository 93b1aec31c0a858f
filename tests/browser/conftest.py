import os
import sys
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from .harness import NO_BROWSER, ROOT, launch, serving

expect.set_options(timeout=30_000)
DEVICE = {
    "viewport": {"width": 1280, "height": 720},
    "locale": "en-US",
    "color_scheme": "light",
    "has_touch": False,
    "is_mobile": False,
}


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        if chromium is None:
            (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
        yield chromium


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log"


@pytest.fixture(scope="session")
def app(browser, server_log, hub):
    """Started from another directory, where only the settings beside app.py can apply, and with the mock hub."""
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port"]
    settings = os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(server_log.parent / "cache")}
    with serving(command, server_log, cwd=server_log.parent, env=settings) as url:
        yield url


@pytest.fixture
def new_page(browser):
    """Opens pages that may ask only `home` for anything, and must raise no error."""
    contexts, faults = [], []

    def open_page(home, **device):
        contexts.append(browser.new_context(**DEVICE | device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda r: r.url.startswith((home, "blob:", "data:")) or faults.append(r.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(app, new_page, server_log):
    def open_link(ready="[data-testid=arithmetic]", path="", **link):
        page = new_page(app, **{name: link.pop(name) for name in DEVICE if name in link})
        page.goto(f"{app}/{path}?{urlencode(link)}")
        expect(page.locator(ready).first).to_be_visible()
        return page

    yield open_link
    assert "Traceback" not in server_log.read_text()
