"""Position codes: the linear one and its flaw, and the sinusoids."""

import numpy as np
import torch

from ...arithmetic import Array
from ...figures.lessons import heat, lines
from ...model.positions import sinusoids
from ..bench import Bench
from ..questions import change
from ..scene import Scene, plot, source


def linear_code(length: int, width: int) -> Array:
    """0 at the first position and 1 at the last, in every dimension."""
    return np.linspace(0, 1, length)[:, None].repeat(width, axis=1)


def scene(bench: Bench) -> Scene:
    linear = bench.choice("code", ("waves", "linear")) == "linear"
    width = bench.slide("width", (3, 4, 8, 16, 32, 64, 128, 256), 32)
    length = bench.slide("length", (4, 8, 16, 32, 64, 128), 32)
    base = 10_000 if linear else bench.slide("base", (10, 100, 1000, 10_000, 100_000), 10_000)

    def table(length: int) -> Array:
        return linear_code(length, width) if linear else sinusoids(torch.arange(length), width, base).numpy()

    codes, position, dimension = table(length), bench.say("position"), bench.say("figure.dimension")
    shown = [0] if linear else sorted({0, 1, width // 8 * 2, width // 4 * 2})
    curves = {bench.say("figure.dimension_n", n=n): codes[:, n] for n in shown}
    picture = heat(
        codes, dimension, position, f"%{{y}} ÷ {length - 1} = %{{z:.4f}}" if linear else "%{text} = %{z:.4f}"
    )
    if not linear:
        picture["data"][0]["text"] = [
            [f"{'cos' if i % 2 else 'sin'}({p} ÷ {base}^({i // 2 * 2}/{width}))" for i in range(width)]
            for p in range(length)
        ]
    rows = [
        [plot(lines(np.arange(length), curves, position, ""), bench.say("curves"))],
        [
            plot(picture, bench.say("table")),
            plot(heat(codes @ codes.T, position, position, signed=False), bench.say("alike")),
        ],
    ]
    question = change(bench, codes[1, 0], table(2 * length)[1, 0], length=length, longer=2 * length)
    return Scene(
        rows, question, source(linear_code if linear else sinusoids), bench.say("flaw" if linear else "finding")
    )
