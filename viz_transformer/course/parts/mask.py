"""A mask editor, on the real scores of a padded batch."""

import math

import numpy as np
import torch
from torch import Tensor

from ...capture import capture
from ...model.attention import softmax_over
from ...model.masks import causal_mask, padding_mask, window_mask
from ...text.special import PAD
from ..bench import Bench
from ..grids import Grid, Place, softmax, typed_cells, written
from ..questions import among
from ..scene import Scene, sign, source

LENGTH, SHORTER = 5, 3


def as_tutorials_do(scaled: Tensor, hidden: Tensor, fill: float) -> Tensor:
    return scaled.masked_fill(hidden, fill).softmax(dim=-1)


def scene(bench: Bench) -> Scene:
    model, trace = bench.translator()
    own = [token.id or PAD for token in trace.streams["encoder"].tokens[:LENGTH]]
    sentences = [own, model.vocabulary.read("你好。" if len(own) > SHORTER else "他是医生。", "zh").ids]
    batch = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in sentences], True, PAD)
    item, length = int(len(own) > len(sentences[1])), batch.size(1)  # the one with padding
    labels = [[token.label for token in model.reader.tokens(row)] for row in batch.tolist()]
    words = labels[item]

    visible = torch.ones(length, length, dtype=torch.bool)
    if bench.switch("padding", True):
        visible &= padding_mask(batch, PAD)[item, 0]
    if bench.switch("causal"):
        visible &= causal_mask(length)
    if bench.switch("window"):
        visible &= window_mask(length, 2)
    meant = visible.clone()
    inverted = bench.switch("inverted")
    hides = bench.choice("convention", ("attend", "hide")) == "hide"
    fill = {"infinity": -math.inf, "billion": -1e9}[bench.choice("fill", ("infinity", "billion"))]
    bench.button(
        "mistake",
        {
            bench.key(k): v
            for k, v in {"padding": False, "causal": True, "window": False, "inverted": True, "cells": None}.items()
        },
    )
    bench.button("course.reset", {name: None for name in bench.link if name.startswith(bench.key(""))})
    toggled = [
        place for place in typed_cells(bench, "cells") if place in {f"{r},{c}" for r, c in np.ndindex(length, length)}
    ]
    for place in toggled:
        meant[tuple(map(int, place.split(",")))] ^= True
    visible = ~meant if inverted else meant

    # The head that spreads its weight most evenly, where a mask's effect is easiest to see.
    heads = capture(model.module.encode, batch[item : item + 1]).heads()
    head = min(heads, key=lambda head: float(np.ptp(head.scores, axis=1).max()))
    before = torch.tensor(head.steps.stages["scaled"])
    after, values = before.masked_fill(~visible, fill).numpy(), as_tutorials_do(before, ~visible, fill).numpy()

    def filled(row: int, column: int) -> tuple[str, list[Place]]:
        verdict = bench.say("viewer.visible" if visible[row, column] else "viewer.hidden")
        return f"{verdict} {written(float(before[row, column]))} → {written(after[row, column])}", [
            (mask.name, row, column)
        ]

    ids = Grid(bench.say("batch", layer=head.layer, head=head.head), batch.numpy(), texts=labels)
    texts = (visible ^ hides).int().tolist()
    mask = Grid(
        bench.say("mask"),
        0.45 * visible.numpy(),
        words,
        words,
        "weights",
        texts=texts,
        extra={"toggle": bench.key("cells"), "toggled": toggled},
    )
    scores = Grid(
        bench.say("masked"),
        np.where(visible, after, -np.inf),
        (),
        words,
        "signed",
        why=filled,
        texts=[[written(x, 1) for x in row] for row in after],
    )
    weights = Grid(bench.say("weights"), values, (), words, "weights", why=softmax(values, Grid(scores.name, after)))

    empty = int((~visible.any(-1)).sum())
    leak = float(np.nansum(values * ~meant.numpy()) / length)
    notes = [
        bench.say("leak", share=leak) if leak > 1e-6 else "",
        bench.say("nan" if fill == -math.inf else "even", count=empty) if empty else "",
    ]
    question = among(
        bench,
        [0, length - 1, length],
        int(as_tutorials_do(before, causal_mask(length), -math.inf).isnan().any(-1).sum()),
    )
    rows = [[ids.panel()], [mask.panel(), sign("→"), scores.panel(), sign("→"), weights.panel()]]
    finding = " ".join(filter(None, notes)) or bench.say("finding")
    return Scene(rows, question, source(as_tutorials_do if empty else softmax_over), finding)
