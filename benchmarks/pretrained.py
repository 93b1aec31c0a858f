"""Pretrained models through the page, the API and the export, with BertViz in the same run.

pip install bertviz==1.4.1 && npm install --prefix SCRIPTS requirejs@2.3.6 d3@5.7.0 jquery@2.1.4
python -m benchmarks.pretrained --bertviz SCRIPTS
"""

import argparse
import random
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch

import viz_transformer as vt
from viz_transformer.viewer.payload import payload
from viz_transformer.viewer.view import View

from .stopwatch import chromium, enter, in_python, page_of

BERT = "google-bert/bert-base-uncased"
OTHERS = "openai-community/gpt2", "google-t5/t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
WORDS = "the old young cat dog river city teacher child saw found liked near with and but house green small"
SCRIPTS = {"require": "requirejs/require.js", "d3": "d3/dist/d3.min.js", "jquery": "jquery/dist/jquery.min.js"}


def texts(model, tokens, count):
    """New words each time, so that no cache answers. Each word is one token."""
    added = len(model.tokenizer("the")["input_ids"]) - 1
    return [" ".join(["the", *random.choices(WORDS.split(), k=tokens - added - 1)]) for _ in range(count)]


def bare(model, text, **options):
    """The stock eager model, doing the work that a trace shows and keeping nothing."""
    inputs = model.tokenizer(text, return_tensors="pt")
    with torch.inference_mode():
        if model.family == "encoder":
            return model.module.base_model(**inputs, **options)
        if model.family == "decoder":
            return model.module(**inputs, use_cache=False)
        return model.module.generate(**inputs, max_new_tokens=64, do_sample=False)


def bare_and_traced(model, samples):
    """In turn, so that both meet the same machine."""
    times = [(in_python(bare, model, text), in_python(model.trace, text)) for text in samples]
    return np.median(times[1:], axis=0)


def bertviz(browser, scripts, model, text, view):
    """Forward pass, its HTML, and Chromium until the heads are painted. Its scripts come from disk."""
    import bertviz

    def show():
        tokens = model.tokenizer.convert_ids_to_tokens(model.tokenizer(text)["input_ids"])
        html = getattr(bertviz, view)(
            bare(model, text, output_attentions=True).attentions, tokens, html_action="return"
        )
        (Path(folder) / "view.html").write_text(html.data, encoding="utf-8")
        page.goto((Path(folder) / "view.html").as_uri(), timeout=150_000)
        page.wait_for_selector("svg line", state="attached", timeout=150_000)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def from_disk(route):
        name = route.request.url.rpartition("/")[2].partition(".")[0]
        route.fulfill(path=scripts / "node_modules" / SCRIPTS[name])

    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.route(lambda url: url.startswith("http"), from_disk)
    with tempfile.TemporaryDirectory() as folder:
        elapsed = in_python(show)
    page.close()
    return elapsed


def memory_ratio(model, text):
    """All that a trace keeps alive, over its maps, Q, K, V and layer inputs."""
    tracemalloc.start()
    with torch.profiler.profile(profile_memory=True) as profile:
        trace = model.trace(text)
        in_python_objects = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    kept = in_python_objects + sum(event.self_cpu_memory_usage for event in profile.key_averages())
    inputs = sum(layer[0].origin("q").projection.x.nbytes for layer in trace.layers())
    return kept / (inputs + sum(a.nbytes for h in trace.heads() for a in (h.weights, h.q, h.k, h.v)))


def export(trace):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.html"
        try:
            return f"{in_python(trace.save_html, path):.0f} ms, {path.stat().st_size / 1e6:.0f} MB"
        except vt.InputError:
            return "asks"


def measure(browser, name, lengths, scripts):
    model = vt.load(name)
    with page_of(browser, "app.py", f"model={name}") as page:
        page.get_by_test_id("arithmetic").wait_for()
        for tokens in lengths:
            count = 9 if tokens <= 128 and model.family != "encoder-decoder" else 4
            samples = texts(model, tokens, count)
            forward, traced = bare_and_traced(model, samples)
            drawn = median([enter(page, text) for text in samples][1:])
            (text,) = texts(model, tokens, 1)
            trace = model.trace(text)
            sent = len(payload(trace, View(trace.kinds[0], 1, 1, origin=1), "zh")) / 1e6
            cells = [name.partition("/")[2], tokens, f"{forward:.0f} ms", f"{traced / forward:.2f}×"]
            cells += [f"{drawn:.0f} ms, {drawn / forward:.2f}×", f"{sent:.1f} MB", export(trace)]
            cells.append(f"{memory_ratio(model, text):.2f}×" if tokens <= 128 and name != OTHERS[1] else "")
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            for view in {16: ["model_view", "head_view"], 64: ["model_view"], 128: ["model_view"]}.get(tokens, []):
                if scripts and name == BERT:
                    theirs = min(
                        map(partial(bertviz, browser, scripts, model, text), [view] * (3 if tokens == 16 else 1))
                    )
                    print(f"    BertViz {view}: {theirs:.0f} ms, {theirs / drawn:.1f}× ours", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bertviz", type=Path, metavar="SCRIPTS", help="where npm put BertViz's scripts")
    parser.add_argument("--models", nargs="+", default=[BERT, *OTHERS])
    parser.add_argument("--tokens", type=int, nargs="+")
    options = parser.parse_args()
    print("| Model | Tokens | Bare | Trace | Page | Sent | Export | Memory |\n" + "|---" * 8 + "|")
    with chromium() as browser:
        for name in options.models:
            usual = [16, 64, 128, 512] if name == BERT else [16, 128, 512]
            measure(browser, name, options.tokens or usual, options.bertviz)


if __name__ == "__main__":
    main()
