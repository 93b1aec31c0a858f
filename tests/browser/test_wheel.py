import os
import subprocess
import sys

from playwright.sync_api import expect

from .harness import ROOT, serving


def test_the_installed_command_starts_the_app_with_its_sample_and_settings(new_page, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, ROOT], check=True)
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = [sys.executable, "-c", "from viz_transformer.paths import SAMPLES; print(SAMPLES)"]
    assert subprocess.check_output(where, text=True, **settings).startswith(str(site))

    with serving([site / "bin" / "viz-transformer", "--port"], tmp_path / "log", **settings) as url:
        page = new_page(url)
        page.goto(url)
        expect(page.get_by_test_id("translation")).to_have_text("I like cats.")
        expect(page.get_by_test_id("arithmetic")).to_be_visible()
    assert "Network URL" not in (tmp_path / "log").read_text()
