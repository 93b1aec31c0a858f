"""Positions that are learned: a table, or T5's bias by bucket."""

import numpy as np

from ...errors import InputError
from ...figures.lessons import heat, lines
from ...head import Head
from ...model.buckets import distance_buckets
from ..bench import Bench
from ..questions import among, change
from ..scene import Scene, plot, source

TABLES = (
    "tiny-bert",
    "tiny-gpt",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-chinese",
    "openai-community/gpt2",
)
T5 = "google-t5/t5-small"


def scene(bench: Bench) -> Scene:
    return _buckets(bench) if bench.choice("kind", ("buckets", "table")) == "buckets" else _table(bench)


def _first_layer(bench: Bench, name: str, length: int) -> list[Head] | None:
    """None if the model has not been downloaded: a lesson never starts a download."""
    try:
        return bench.trace_of(name, " ".join(["the"] * length)).layers()[0]
    except InputError as error:
        if error.key != "not_downloaded":
            raise
        return None


def _buckets(bench: Bench) -> Scene:
    length = bench.slide("length", (16, 32, 64, 128), 32)
    buckets = distance_buckets(length).numpy()
    key, query = bench.say("viewer.key_axis"), bench.say("viewer.query_axis")
    row = [plot(heat(buckets, key, query, "%{z}", signed=False), bench.say("bucket_map"))]
    name, finding = T5 if bench.switch("real") else "tiny-t5", ""
    if layer := _first_layer(bench, name, length):
        middle = length // 2
        curves = {
            bench.say("figure.head_n", n=h.head): h.bias[middle, :length] for h in layer[:3] if h.bias is not None
        }
        row.append(
            plot(
                lines(np.arange(length) - middle, curves, bench.say("offset"), ""),
                bench.say("bias", name=name.rpartition("/")[2]),
            )
        )
    else:
        finding = bench.say("errors.not_downloaded", name=T5)
    question = change(bench, int(buckets[-1, 0]), int(buckets[-1, 1]), far=length - 1, near=length - 2)
    return Scene([row], question, source(distance_buckets), finding)


def _table(bench: Bench) -> Scene:
    name = bench.pick("model", {name: name.rpartition("/")[2] for name in TABLES})
    layer = _first_layer(bench, name, 64)
    if layer is None or (table := layer[0].queries.positions) is None:
        raise InputError("not_downloaded", name=name)
    position, unit = bench.say("codes.position"), table / np.linalg.norm(table, axis=1, keepdims=True)
    row = [
        plot(heat(table[:, :128], bench.say("figure.dimension"), position), bench.say("rows")),
        plot(heat(unit @ unit.T, position, position), bench.say("alike")),
    ]
    others = [21, 30, 60]
    nearest = max(others, key=lambda other: float(unit[20] @ unit[other]))
    return Scene(
        [row],
        among(bench.of("learned_table"), others, nearest),
        "",
        bench.say("limit", limit=bench.load(name).max_tokens),
    )
