"""Snapshots as boards: the run as it goes, and one step opened."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..course.grids import Grid, Place, factor, written
from ..course.scene import Panel, plot
from ..figures.lessons import lines
from .trainer import BETAS, CLIP

type Snapshot = Mapping[str, Any]
type Words = Callable[..., str]

WIDEST = 10  # tokens of the opened batch


def layers_of(snapshot: Snapshot) -> list[tuple[str, int]]:
    return list(dict.fromkeys((kind, layer) for kind, layer, _, _ in snapshot["heads"]))


def live(sides: Mapping[str, Snapshot], layer: tuple[str, int], steps: int, words: Words) -> list[list[Panel]]:
    """`sides` are by the name to show."""

    def chart(measure: str) -> Panel:
        curves = {name: np.array([[p["step"], p[measure]] for p in s["curve"]], float).T for name, s in sides.items()}
        figure = lines([], {name: y for name, (_, y) in curves.items()}, words("lab.step"), "")
        for trace, (x, _) in zip(figure["data"], curves.values(), strict=True):
            trace["x"] = x
        figure["layout"]["showlegend"] = len(sides) > 1
        figure["layout"]["xaxis"]["range"] = [0, steps]
        figure["layout"]["yaxis"] |= (
            {"range": [-0.03, 1.05], "tickformat": ".0%"} if measure == "accuracy" else {"rangemode": "tozero"}
        )
        latest = " / ".join(format(y[-1], ".1%" if measure == "accuracy" else ".3f") for _, y in curves.values())
        return plot(figure, f"{words(f'lab.{measure}')}: {latest}")

    tested = "test_loss" if next(iter(sides.values()))["accuracy"] is None else "accuracy"
    maps = [
        panel
        for name, snapshot in sides.items()
        for panel in _maps(name if len(sides) > 1 else "", snapshot, layer, words)[: 4 // len(sides)]
    ]
    return [[chart("loss"), chart(tested)], maps]


def _maps(side: str, snapshot: Snapshot, layer: tuple[str, int], words: Words) -> list[Panel]:
    rows = snapshot["source"] if layer[0] == "encoder" else snapshot["expected"]
    keys = snapshot["read"] if layer[0] == "decoder" else snapshot["source"]

    def grid(head: int, weights: list[list[float]]) -> Panel:
        def why(row: int, key: int) -> tuple[str, list[Place]]:
            phrase = "lab.reads_at" if layer[0] == "encoder" else "lab.writes_at"
            return words(phrase, query=rows[row], key=keys[key], weight=weights[row][key]), []

        name = " · ".join(filter(None, [side, words("figure.head_n", n=head)]))
        return Grid(name, np.array(weights), rows, keys, "weights", why=why).dense()

    return [grid(head, weights) for *place, head, weights in snapshot["heads"] if tuple(place) == layer]


def opened(snapshot: Snapshot, words: Words) -> list[list[Panel]]:
    step = snapshot["opened"]

    def tokens(side: str) -> Grid:
        width = min(WIDEST, max(map(len, step[side])))
        texts = [[*row, *[""] * width][:width] for row in step[side]]
        shape = {"shape": words("lab.rows_of", shown=len(texts), count=step["shape"][0])}
        return Grid(words(f"lab.{side}"), np.zeros((len(texts), width)), texts=texts, extra=shape)

    expected = tokens("expected")
    assert expected.texts is not None
    targets, losses = expected.texts, np.array(step["losses"])[:, : expected.values.shape[1]]

    def scored(row: int, at: int) -> tuple[str, list[Place]]:
        if not targets[row][at]:
            return words("lab.padding"), []
        chance, loss = written(math.exp(-losses[row, at])), written(losses[row, at])
        return words("lab.token_loss", token=targets[row][at], chance=chance, loss=loss), [(expected.name, row, at)]

    digits = 2 if losses.max() >= 0.1 else 4  # a trained model's would all read 0.00
    texts = [
        [f"{loss:.{digits}f}" if target else "" for loss, target in zip(*row, strict=True)]
        for row in zip(losses, targets, strict=True)
    ]
    mean = {
        "shape": words(
            "lab.mean_loss", total=step["total"], counted=step["counted"], loss=step["total"] / step["counted"]
        )
    }
    loss = Grid(words("lab.losses"), losses, look="signed", why=scored, texts=texts, extra=mean)
    read = [tokens(side).panel() for side in ("source", "read") if step[side][0]]
    return [[*read, expected.panel()], [loss.panel(), _clipping(step, words)], [_adam(step, snapshot["step"], words)]]


def _clipping(step: Snapshot, words: Words) -> Panel:
    norm, scale = step["norm"], min(1, CLIP / (step["norm"] + 1e-6))
    reasons = [
        words("lab.norm_why"),
        f"min(1, {CLIP:g} ÷ {written(norm)}) = {written(scale)}",
        f"{written(norm)} × {written(scale)}",
    ]
    names = [words(f"lab.{name}") for name in ("norm", "factor", "clipped")]
    values = np.array([[norm], [scale], [norm * scale]])
    return Grid(
        words("lab.clipping"), values, names, why=lambda row, _: (reasons[row], []), digits=3, extra={"shape": ""}
    ).panel()


def _adam(step: Snapshot, number: int, words: Words) -> Panel:
    before, gradient, m, v, after = (np.array(step["adam"][name]) for name in ("before", "gradient", "m", "v", "after"))
    mean, spread = m / (1 - BETAS[0] ** number), np.sqrt(v / (1 - BETAS[1] ** number))
    columns = {
        "before": before,
        "gradient": gradient,
        "mean": mean,
        "spread": spread,
        "update": after - before,
        "after": after,
    }
    table = np.stack(list(columns.values()), axis=1)
    texts = [
        [f"{value:.3g}".replace("-", "−") if 0 < at < 5 else written(value, 6) for at, value in enumerate(row)]
        for row in table
    ]

    def why(row: int, at: int) -> tuple[str, list[Place]]:
        details = dict(zip(columns, texts[row], strict=True)) | {"rate": f"{step['rate']:.3g}", "step": number}
        details |= {"m": f"{m[row]:.3g}", "v": f"{v[row]:.3g}", "change": factor(after[row] - before[row], 6)}
        return words(f"lab.{list(columns)[at]}_why", **details, beta1=BETAS[0], beta2=BETAS[1]), []

    labels, rows = [words(f"lab.{name}") for name in columns], [f"W[0, {i}]" for i in range(len(table))]
    extra = {"shape": step["weight"], "wide": True}
    return Grid(words("lab.adam"), table, rows, labels, why=why, texts=texts, extra=extra).panel()
