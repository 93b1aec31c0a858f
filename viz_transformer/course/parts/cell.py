"""The same example in the viewer, one cell at a time."""

from ...model.attention import softmax_over
from ..bench import Bench
from ..examples import i_love_deep_learning
from ..questions import among
from ..scene import Scene, source


def scene(bench: Bench) -> Scene:
    example = i_love_deep_learning(bench)
    w_q, w_k, w_v = (grid.panel() for grid in example.weights.values())
    total = round(float(example.trace.heads()[0].weights[2].sum()))
    rows = [[example.x.panel(), w_q], [w_k, w_v]]
    return Scene(rows, among(bench, [0, 3, 4], total), source(softmax_over), trace=example.trace)
