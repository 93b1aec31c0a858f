import inspect
import re
import shlex
from pathlib import Path

import pytest

import viz_transformer as vt
from viz_transformer import cli

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("sample_models/*/README.md")]


@pytest.mark.parametrize(
    "page", ["README.md", "README.zh.md", "docs/python.md", "docs/questions.md", "docs/checker.md"]
)
def test_the_examples_that_need_no_download_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    for block in blocks:
        if not re.search(r'load\("[\w-]+/', block):
            exec(block, names)
    assert names["report"].faults if "checker" in page else names["trace"].heads()


def test_the_commands_in_the_docs_are_ones_that_exist():
    text = "".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", "")
    lines = re.findall(r"^viz-transformer(.*)", text, re.MULTILINE)
    assert len(lines) > 15
    for line in lines:
        assert callable(cli._parser().parse_args(shlex.split(line.removesuffix("&"), comments=True)).run)


def test_links_lead_somewhere():
    links = [(page, to) for page in PAGES for to in re.findall(r"\]\(([^):#]+)[)#]", page.read_text(encoding="utf-8"))]
    assert links
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []


@pytest.mark.parametrize("name", vt.__all__)
def test_jupyter_can_show_each_public_signature(name):
    public = getattr(vt, name)
    functions = [public, *(method for _, method in inspect.getmembers(public, inspect.isfunction))]
    assert all(str(inspect.signature(function)).startswith("(") for function in functions)
