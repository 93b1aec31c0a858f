"""RoPE: a real query and key, turned to any two positions."""

import numpy as np
import torch
from torch import Tensor

from ...figures.lessons import dial, lines
from ...model.rope import frequencies, rotate
from ..bench import Bench
from ..questions import change
from ..scene import Scene, plot, source

NAME, FARTHEST, SHIFT = "tiny-rope", 32, 50


def scene(bench: Bench) -> Scene:
    trace = bench.trace_of(NAME, bench.text)
    place = bench.slide("place", range(FARTHEST + 1), 2)
    distance = bench.slide("distance", range(FARTHEST + 1), 1)
    heads = trace.layers()[0]
    head = heads[bench.pick("head", {n: str(n) for n in range(len(heads))})]
    origins = [head.origin(role) for role in "qk"]
    q, k = (
        torch.tensor(origin.stages["projected"][at]).double()
        for origin, at in zip(origins, (-1, -2), strict=True)
        if origin
    )
    speeds = frequencies(len(q)).double()

    def turned(x: Tensor, positions: int | Tensor) -> Tensor:
        return rotate(x, torch.as_tensor(positions)[..., None] * speeds)

    def score(key_at: int, apart: int | Tensor) -> Tensor:
        return (turned(q, key_at + apart) * turned(k, key_at)).sum(-1)

    vectors = {"q": (q, turned(q, place + distance)), "k": (k, turned(k, place))}
    dials = [
        plot(
            dial({role: [x[pair :: len(speeds)].tolist() for x in both] for role, both in vectors.items()}),
            bench.say("pair", pair=pair, degrees=float(speeds[pair].rad2deg())),
        )
        for pair in (0, 1, 3, 6)
    ]
    apart = torch.arange(FARTHEST + 1)
    series = {bench.say("key_at", position=at): score(at, apart).numpy() for at in (place, place + SHIFT)}
    curves = lines(np.arange(FARTHEST + 1), series, bench.say("distance"), "q·k")
    now, later = (float(score(at, distance)) for at in (place, place + SHIFT))
    tokens = {"query": trace.tokens[-1].label, "key": trace.tokens[-2].label}
    finding = bench.say("finding", **tokens, at=place + distance, key_at=place, score=now)
    question = change(bench, now, later, shift=SHIFT)
    return Scene([dials, [plot(curves, bench.say("curves"))]], question, source(frequencies, rotate), finding)
