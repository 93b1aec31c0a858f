"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
NO_BROWSER = "No Chromium found. Install it, run `.venv/bin/playwright install chromium`, or set CHROMIUM to its path."


def launch(playwright):
    """Chromium, or None if there is none."""
    names = ("chromium", "chromium-browser", "google-chrome")
    candidates = [os.environ.get("CHROMIUM"), *map(shutil.which, names), playwright.chromium.executable_path]
    for path in candidates:
        if path and Path(path).exists():
            return playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
    return None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, log, health="/_stcore/health", port=None, **options):
    """Run `command`, with the port as its last word, and give its address."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    with open(log, "w") as output:
        server = subprocess.Popen(
            [*map(str, command), str(port)], stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        deadline = time.monotonic() + 90
        while not _answers(url + health):
            assert server.poll() is None, Path(log).read_text()
            assert time.monotonic() < deadline, Path(log).read_text()
            time.sleep(0.05)
        yield url
    finally:
        server.kill()
        server.wait()


def _answers(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False


def cell_centre(page, query, key, shape):
    box = page.locator("[data-testid=heatmap] .vt-box").bounding_box()
    return box["x"] + (key + 0.5) * box["width"] / shape[1], box["y"] + (query + 0.5) * box["height"] / shape[0]
