"""One sentence as an exercise for BERT, for GPT and for T5."""

import random
from collections.abc import Sequence

import numpy as np
import torch

from ...capture import capture
from ...errors import InputError
from ...limits import check_text
from ...text.cleaning import language_of
from ...text.objectives import Example, corrupted_spans, masked_tokens, next_token
from ...text.special import PAD
from ...trained.model import Trained
from ...training.batches import tensors
from ..bench import Bench
from ..grids import Grid, Place
from ..questions import among
from ..scene import Panel, Scene, source

MOST = 9  # tokens that fit
FAMILIES = {"bert": "tiny-bert", "gpt": "tiny-gpt", "t5": "tiny-t5"}


@torch.inference_mode()
def scene(bench: Bench) -> Scene:
    share = bench.pick("share", {n: f"{n} %" for n in (15, 30, 50)}, widget="slide") / 100
    draw = bench.counter("draw")
    bench.button("example", {"text": "我爱自然语言处理"})
    rows, signals, cut = [], {}, False
    for family, name in FAMILIES.items():
        model, rng = bench.sample(name), random.Random(draw)
        check_text(bench.text, "source", model.max_tokens)
        ids = model.vocabulary.read(bench.text, language_of(bench.text), finish=True).ids
        if not ids:
            raise InputError("source_empty")
        ids, cut = ids[:MOST], len(ids) > MOST
        if family == "gpt":
            example = next_token(ids)
        else:
            example = (
                masked_tokens(ids, len(model.vocabulary), rng, share)
                if family == "bert"
                else corrupted_spans(ids, rng, share)
            )
        signals[family] = sum(token != PAD for token in example.expected)
        rows.append(_row(bench, family, model, example, signals[family]))
    names = {family: bench.say(f"{family}_name") for family in FAMILIES}
    question = among(bench, list(names.values()), names[max(signals, key=signals.__getitem__)], **signals)
    finding = bench.say("cut", count=MOST) if cut else ""
    return Scene(rows, question, source(masked_tokens, next_token), finding)


def _row(bench: Bench, family: str, model: Trained, example: Example, signals: int) -> list[Panel]:
    inputs, _ = tensors([example])
    chances = model.module(*inputs)[0].softmax(-1)
    counted = [token != PAD for token in example.expected]
    right = chances[range(len(counted)), example.expected].tolist()

    def labels(ids: Sequence[int], shown: Sequence[bool] | None = None) -> list[str]:
        found = [token.label for token in model.reader.tokens(ids)]
        return [label if shown is None or shown[i] else "" for i, label in enumerate(found)]

    lines = {"encoder_reads": labels(example.source), "decoder_reads": labels(example.read)}
    lines |= {"target": labels(example.expected, counted), "guess": labels(chances.argmax(-1).tolist(), counted)}
    width = max(map(len, lines.values()))
    texts = {name: line + [" "] * (width - len(line)) for name, line in lines.items() if line}
    heat = np.zeros((len(texts), width))
    heat[-2, : len(counted)], heat[-1, : len(counted)] = 0.3 * np.array(counted), np.where(counted, right, 0)

    def why(_: int, at: int) -> tuple[str, list[Place]]:
        if at >= len(counted) or not counted[at]:
            return bench.say("no_signal"), []
        details = {"target": lines["target"][at], "chance": right[at], "loss": -np.log(right[at])}
        return bench.say("signal", **details, guess=lines["guess"][at], best=float(chances[at].max())), []

    positions = len(example.source) + len(example.read)
    share = {"shape": bench.say("signals", count=signals, positions=positions, share=signals / positions)}
    names = [bench.say(name) for name in texts]
    table = Grid(bench.say(family), heat, names, look="weights", why=why, texts=list(texts.values()), extra=share)
    trace = capture(model.module, *inputs)
    masks = [
        Grid(bench.say(f"{kind}_mask"), 0.7 * trace.heads(kind)[0].visible, look="weights").dense(hatch=True)
        for kind in trace.kinds[:2]
    ]
    return [table.panel(), *masks]
