import json
import os
import sys

import pytest
import torch
from playwright.sync_api import expect

import viz_transformer as vt
from viz_transformer.cli import main

from ..families import build
from .harness import ROOT, cell_centre, serving
from .helpers import choose_head, labels, overflow, point_at, shown_totals


def opened(new_page, path):
    page = new_page(path.as_uri())
    page.context.set_offline(True)
    page.goto(path.as_uri())
    expect(page.get_by_test_id("arithmetic")).to_be_visible()
    return page


def test_an_exported_file_works_offline_with_its_arithmetic(new_page, tmp_path, translator):
    assert main(["export", "猫追狗", "-o", str(tmp_path / "lesson.html"), "--lang", "zh"]) == 0
    page, head = opened(new_page, tmp_path / "lesson.html"), translator.trace("猫追狗").head(2, 7, "cross")
    assert overflow(page)[0] == 0
    choose_head(page, "cross", 2, 7)
    page.get_by_role("button", name="x·W + b").click()
    point_at(page, head, 3, 2)
    totals = shown_totals(page)
    assert (totals["score"], totals["origin-k"]) == pytest.approx((head.scores[3, 2], head.k[2, 0]), abs=6e-4)
    expect(page.get_by_test_id("heatmap")).to_contain_text("交叉注意力")


def test_labels_stay_text_in_an_export_of_some_heads_with_an_empty_row(new_page, tmp_path):
    tokens = ["<s>", "a<br>b", "&amp;", "$4 or $7", "%{z}", "</script>", "<!--", "=1+1", "{key}"]
    mask = torch.tensor([[0] + [1] * 8])
    trace = vt.capture(build("llama"), torch.arange(9)[None] + 3, attention_mask=mask, tokens=tokens)
    trace.save_html(tmp_path / "odd.html", layers=[1], heads=[2, 5])
    page = opened(new_page, tmp_path / "odd.html")
    assert labels(page, "keys") == page.get_by_test_id("tokens").locator("span").all_text_contents() == tokens
    assert page.title() == " ".join(tokens)
    choose_head(page, "decoder", 1, 5)
    point_at(page, trace.head(1, 5), 0, 0)
    expect(page.get_by_test_id("arithmetic")).to_contain_text("no visible key")


def test_a_first_key_that_swamps_the_map_can_be_hidden_and_its_share_is_stated(new_page, tmp_path):
    keys = torch.tensor([[8.0], [1], [2], [1]]).log()  # so each row is 8 : 1 : 2 : 1
    trace = vt.capture(lambda q, k: (q @ k.T).softmax(-1) @ k, torch.ones(4, 1), keys, tokens="abcd")
    trace.save_html(tmp_path / "sink.html")
    page = opened(new_page, tmp_path / "sink.html")
    page.get_by_role("button", name="Hide the first key").click()
    expect(page.get_by_test_id("heatmap")).to_contain_text("takes 67 %")
    assert labels(page, "keys") == list("bcd")
    drawn = page.locator(".vt-plot").evaluate("plot => [plot.data[0].zmax, plot.data[0].z[0][2]]")
    assert drawn == pytest.approx([1 / 6, 1 / 6])  # the colours stretch, and the numbers stay


def test_two_viewers_in_one_jupyterlab_notebook(new_page, tmp_path, translator):
    sources = [
        "import viz_transformer as vt\nmodel = vt.load('translator')\nmodel.trace('猫追狗')",
        "model.trace('Good night.')",
    ]
    cells = [
        {"id": f"c{i}", "cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
        for i, source in enumerate(sources)
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (tmp_path / "two.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
    )
    private = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", *offline]
    command += [f"--IdentityProvider.token={tmp_path.name}", "--port"]
    settings = os.environ | private | {"PYTHONPATH": str(ROOT)}
    with serving(command, tmp_path / "log", health="/api", cwd=tmp_path, env=settings) as url:
        page = new_page(url)
        page.set_viewport_size({"width": 1280, "height": 2400})
        page.goto(f"{url}/lab/tree/two.ipynb?token={tmp_path.name}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.get_by_test_id("arithmetic")).to_have_count(2)

        viewers = page.locator(".vt-notebook").all()
        for viewer, text, number in zip(viewers, ("猫追狗", "Good night."), (3, 6), strict=True):
            head = translator.trace(text).head(1, number, "encoder")
            choose_head(viewer, "encoder", 1, number)
            page.mouse.move(*cell_centre(viewer, 0, 2, head.weights.shape))
            expect(viewer.locator("[data-testid=arithmetic][data-query='0'][data-key='2']")).to_be_visible()
            assert shown_totals(viewer)["score"] == pytest.approx(head.scores[0, 2], abs=6e-4)
        expect(viewers[0].get_by_test_id("heatmap")).to_have_attribute("data-head", "3")
