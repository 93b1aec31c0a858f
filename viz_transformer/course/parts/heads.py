"""Many heads: project, split, transpose, attend, join, W_O."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ...arithmetic import Array
from ...capture import capture
from ...head import Head
from ...model.attention import MultiHeadAttention
from ..bench import Bench
from ..examples import WORDS
from ..grids import Grid, Place, Why, product, written
from ..questions import among
from ..scene import Scene, sign, source

WIDTH = 6
X = [[1, 0, 1, 0, 2, 0], [0, 1, 1, 2, 0, 1], [1, 1, 0, 1, 0, 2], [0, 1, 0, 0, 1, 1]]
TOKEN_OF = np.repeat(np.arange(len(WORDS)), WIDTH).reshape(-1, WIDTH)


class _Untransposed(MultiHeadAttention):
    """The usual mistake: the right shape, reached by a reshape alone."""

    def split(self, x: Tensor, heads: int | None = None) -> Tensor:
        return x.reshape(len(x), self.heads, x.size(1), -1)


def _layer(heads: int, mistaken: bool) -> MultiHeadAttention:
    """Whole numbers that can be checked by hand: each W adds one other column to each column."""
    with torch.device("meta"):
        layer = (_Untransposed if mistaken else MultiHeadAttention)(WIDTH, heads)
    eye = torch.eye(WIDTH)
    state: dict[str, Tensor] = {}
    for shift, name in enumerate(("query", "key", "value", "output"), start=1):
        state |= {f"{name}.weight": eye + eye.roll(shift, 1), f"{name}.bias": torch.zeros(WIDTH)}
    layer.load_state_dict(state, assign=True)
    return layer.requires_grad_(False)


def _moved(bench: Bench, places: Array, whole: Grid) -> Why:
    """`places` has, for each cell, its number in `whole` counted row by row."""

    def why(row: int, column: int) -> tuple[str, list[Place]]:
        token, dimension = divmod(int(places[row, column]), WIDTH)
        return bench.say("moved", token=WORDS[token], column=dimension), [(whole.name, token, dimension)]

    return why


def _weighed(bench: Bench, head: Head, q: Grid, k: Grid) -> Why:
    scored = product(head.scores, q, k, transposed=True)

    def why(row: int, column: int) -> tuple[str, Sequence[Place]]:
        score, sources = scored(row, column)
        return bench.say(
            "weighed", score=score, dim=q.values.shape[1], weight=written(head.weights[row, column])
        ), sources

    return why


def scene(bench: Bench) -> Scene:
    stage = bench.choice("stage", ("split", "attend", "join"))
    count = bench.pick("count", {n: str(n) for n in (1, 2, 3)}, 2, widget="choice")
    mistaken = bench.switch("mistake")
    layer, x, dim = _layer(count, mistaken), torch.tensor([X], dtype=torch.float32), WIDTH // count
    heads = capture(layer, x, x, torch.tensor(True)).heads()
    by_token = partial(Grid, rows=WORDS, tints=TOKEN_OF)
    places = layer.split(torch.arange(TOKEN_OF.size).reshape(1, -1, WIDTH))[0].numpy()
    name = partial(bench.say, "of_head")
    outputs = [Grid(name(name=bench.say("out"), head=h.head), h.output, WORDS, tints=TOKEN_OF[:, :dim]) for h in heads]

    if stage == "split":
        inputs, w = by_token("X", x[0].numpy()), Grid("W_Q", layer.query.weight.T.numpy(), look="q")
        values = layer.query(x)[0].numpy()
        q = by_token("Q", values, why=product(values, inputs, w))
        cut = by_token(
            bench.say("reshaped"),
            values,
            shape=(len(WORDS), count, dim),
            extra={"groups": dim},
            why=_moved(bench, np.arange(values.size).reshape(values.shape), q),
        )
        own = [
            Grid(name(name="Q", head=h.head), h.q, tints=at // WIDTH, why=_moved(bench, at, q))
            for h, at in zip(heads, places, strict=True)
        ]
        gathered = [sign(bench.say("no_transpose" if mistaken else "transposed")), *(grid.panel() for grid in own)]
        rows = [
            [inputs.panel(), sign("·"), w.panel(), sign("="), q.panel()],
            [*([] if mistaken else [cut.panel()]), *gathered],
        ]
    elif stage == "attend":
        rows = []
        for h, at, output in zip(heads, places, outputs, strict=True):
            q, k, v = (
                Grid(name(name=role.upper(), head=h.head), getattr(h, role), tints=at // WIDTH) for role in "qkv"
            )
            weights = Grid(
                name(name=bench.say("weights"), head=h.head), h.weights, look="weights", why=_weighed(bench, h, q, k)
            )
            mixed = Grid(output.name, h.output, tints=output.tints, why=product(h.output, weights, v))
            rows.append(
                [q.panel(), k.panel(), sign("→"), weights.panel(), sign("·"), v.panel(), sign("="), mixed.panel()]
            )
    else:
        values = layer.join(torch.tensor(np.stack([h.output for h in heads]))[None])[0].numpy()

        def came_from(row: int, column: int) -> tuple[str, list[Place]]:
            return bench.say("from_head", head=column // dim, column=column % dim), [
                (outputs[column // dim].name, row, column % dim)
            ]

        joined, w = (
            by_token(bench.say("joined"), values, why=came_from, digits=1, extra={"groups": dim}),
            Grid("W_O", layer.output.weight.T.numpy()),
        )
        result = layer(x, x, torch.tensor(True))[0].numpy()
        final = by_token(bench.say("result"), result, why=product(result, joined, w), digits=1)
        rows = [[grid.panel() for grid in outputs], [joined.panel(), sign("·"), w.panel(), sign("="), final.panel()]]

    real = bench.trace.layers()[0]
    (tokens, d_k), width = real[0].q.shape, len(real) * real[0].q.shape[1]
    question = among(bench, [len(real), width, width * len(real)], d_k, heads=len(real), width=width)
    code = {"split": MultiHeadAttention.split, "attend": MultiHeadAttention.forward, "join": MultiHeadAttention.join}[
        stage
    ]
    finding = (
        bench.say("mixed")
        if mistaken and count > 1
        else bench.say("finding", tokens=tokens, width=width, heads=len(real))
    )
    return Scene(rows, question, source(code), finding)
