"""A soft lookup: one query against three keys."""

import numpy as np
import torch
from torch import Tensor

from ...capture import capture
from ...head import Head
from ...model.attention import softmax_over
from ..bench import Bench
from ..grids import Grid, editable, product, softmax
from ..questions import change
from ..scene import Scene, sign, source

QUERY = [[1, 0.5, 0, 0.3]]
KEYS = {"apple": [1, 0.4, 0.1, 0.3], "apply": [0.8, 0.3, 0.2, 0.2], "banana": [0, 0.1, 0.9, 0.7]}
MEANINGS = ("苹果", "应用", "香蕉")


def soft_lookup(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q @ k.mT
    weights = softmax_over(torch.tensor(True), scores)
    return weights @ v


def _run(*matrices: np.ndarray) -> Head:
    return capture(soft_lookup, *map(torch.tensor, matrices)).heads()[0]


def scene(bench: Bench) -> Scene:
    words = list(KEYS)
    q = editable(bench, "q", Grid(bench.say("query"), np.array(QUERY), ["apple"], look="q"))
    k = editable(bench, "k", Grid(bench.say("keys"), np.array(list(KEYS.values())), words, look="k"))
    v = editable(bench, "v", Grid(bench.say("values"), np.eye(3), words, MEANINGS, look="v"))
    bench.button("course.reset", {bench.key(name): None for name in "qkv"})

    head = _run(q.values, k.values, v.values)
    why_scores = product(head.scores, q, k, transposed=True)
    scores = Grid(bench.say("scores"), head.scores, q.rows, words, "signed", why=why_scores)
    why_weights = softmax(head.weights, scores)
    weights = Grid(bench.say("weights"), head.weights, q.rows, words, "weights", why=why_weights, digits=4)
    why_output = product(head.output, weights, v)
    output = Grid(bench.say("output"), head.output, q.rows, MEANINGS, "v", why=why_output, digits=4)
    rows = [[q.panel(), k.panel(), v.panel()], [scores.panel(), sign("→"), weights.panel(), sign("→"), output.panel()]]

    doubled = _run(2 * q.values, k.values, v.values)
    question = change(bench, head.weights[0, 0], doubled.weights[0, 0])
    untouched = np.array_equal(q.values, QUERY) and np.array_equal(k.values, list(KEYS.values()))
    return Scene(
        rows, question, source(soft_lookup), bench.say("misprint", score=head.scores[0, 0]) if untouched else ""
    )
