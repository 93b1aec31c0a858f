"""Visitors: on the local network, and behind the nginx settings that the project ships."""

import asyncio
import http.client
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from viz_transformer.paths import SAMPLES

from .client import Client
from .harness import ROOT, free_port, serving
from .helpers import choose_head, expect_drawn, link_of, submit

COMMAND = [sys.executable, "-m", "viz_transformer"]
VISITOR = {"X-Forwarded-For": "192.0.2.1"}
REFUSED = "That model is not offered here"


def arrive(url, page="", headers=VISITOR, **link):
    async def once():
        client = await Client.arrive(url, page, headers, **link)
        await client.socket.close()
        return client

    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(asyncio.run, once()).result()


def test_a_visitor_cannot_open_what_the_owner_can_even_once_it_is_cached(app, hub):
    folder = {"model": SAMPLES / "translator"}
    assert "I like cats." in arrive(app, headers={}, **folder).html
    for page, link in [
        ("", folder),
        ("", {"model": "org/gpt2"}),
        ("", {"tab": "compare", "model2": folder["model"]}),
        ("course", folder),
    ]:
        assert REFUSED in arrive(app, page, **link).html
    assert REFUSED in arrive(app, headers=VISITOR | {"x-viz-transformer-owner": "yes"}, **folder).html
    assert "a sweep takes up to 64" in arrive(app, tab="what_if", sweep=1, text="猫" * 65).html


def test_a_visitors_large_upload_is_refused_unread(app):
    connection = http.client.HTTPConnection(app.removeprefix("http://"))
    connection.request("PUT", "/_stcore/upload_file/session/file", headers=VISITOR | {"Content-Length": "50000000"})
    assert connection.getresponse().status == 413
    connection.close()


def test_share_shows_its_address_and_offers_only_the_teachers_models(new_page, tmp_path):
    shutil.copytree(SAMPLES / "tiny-gpt", tmp_path / "lesson")
    command = [*COMMAND, "--share", "--models", tmp_path / "lesson", "tiny-bert", "--port"]
    with serving(command, tmp_path / "log", cwd=ROOT) as url:
        assert f"{REFUSED}. Choose from: lesson, tiny-bert." in arrive(url, model="translator").html
        first = arrive(url)
        assert "model=lesson" in first.link
        assert str(tmp_path) not in first.link + "".join(map(str, first.elements))

        teacher = new_page(url)
        teacher.goto(f"{url}/?model=translator")
        teacher.get_by_role("button", name="More", exact=True).click()
        teacher.get_by_role("menuitem", name="Invite the class").click()
        expect(teacher.get_by_role("dialog")).to_contain_text("network")
        for address in teacher.locator(".vt-invite p").all_text_contents()[:1]:  # this machine's own
            assert address in (tmp_path / "log").read_text(encoding="utf-8")
            expect(teacher.get_by_role("img", name="QR")).to_be_visible()
            assert REFUSED in arrive(address, headers={}, model="translator").html


@pytest.fixture
def nginx(tmp_path):
    """Serves these settings, which listen on 8080, on a free loopback port."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("No nginx found.")

    def start(settings, health):
        port = free_port()
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        inside = settings.replace("listen 8080", f"listen 127.0.0.1:{port}")
        top = "daemon off; master_process off; pid pid; error_log stderr; events {}"
        (tmp_path / str(port)).write_text(f"{top} http {{ access_log off; {folders}\n{inside} }}")
        return serving([program, "-p", tmp_path, "-e", "stderr", "-c"], tmp_path / "nginx.log", health, port)

    return start


def test_a_proxy_that_adds_no_header_still_brings_visitors(app, nginx):
    upgrade = 'proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";'
    with nginx(f"server {{ listen 8080; location / {{ proxy_pass {app}; {upgrade} }} }}", "/_stcore/health") as url:
        assert REFUSED in arrive(url, headers={}, model=SAMPLES / "translator").html


def test_several_processes_behind_nginx_under_a_sub_path_survive_a_restart(new_page, nginx, tmp_path):
    ports, health = [free_port(), free_port()], "/viz/_stcore/health"
    settings = (
        (ROOT / "deploy" / "nginx.conf").read_text().replace(":8501", f":{ports[0]}").replace(":8502", f":{ports[1]}")
    )

    def start(stack):
        for port in ports:
            stack.enter_context(
                serving([*COMMAND, "--base-path=viz", "--port"], tmp_path / f"{port}.log", health, port, cwd=ROOT)
            )

    with ExitStack() as processes:
        start(processes)
        with nginx(settings, health) as url:
            page = new_page(f"{url}/viz")
            page.goto(f"{url}/viz/?{urlencode({'model': SAMPLES / 'translator'})}")
            expect(page.get_by_role("alert")).to_contain_text(REFUSED)
            page.goto(f"{url}/viz/lab")
            expect(page.get_by_role("radio", name="Small")).to_be_visible()
            expect(page.get_by_role("radio", name="Large")).to_have_count(0)
            page.goto(f"{url}/viz/?tab=tables")
            with page.expect_download() as download:
                page.get_by_role("button", name="Download CSV").click()
            assert "猫" in download.value.path().read_text("utf-8")
            page.get_by_role("radio", name="Attention").click()
            submit(page, "狗追猫")
            expect_drawn(page, "狗追猫")
            choose_head(page, "encoder", 1, 3)
            link_of(page, head="3")

            processes.close()
            start(processes)
            page.reload()
            expect_drawn(page, "狗追猫")
            expect(
                page.locator("[data-testid=heatmap][data-kind=encoder][data-layer='1'][data-head='3']")
            ).to_be_visible()
