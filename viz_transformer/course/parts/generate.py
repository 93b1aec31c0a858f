"""Generation, a step at a time, with teacher forcing beside it."""

import numpy as np
import torch

from ...figures.lessons import bars
from ...model.cache import KeyValueCache
from ...model.decoding import greedy_decode
from ..bench import Bench
from ..grids import Grid
from ..questions import change
from ..scene import Scene, plot, source

TOP, RECENT, WIDEST, DIMENSIONS = 5, 7, 14, 3  # candidates; rows, source tokens and dimensions that fit


@torch.inference_mode()
def scene(bench: Bench) -> Scene:
    model, trace = bench.translator()
    source_ids, target_ids = (torch.tensor([[token.id for token in s.tokens]]) for s in trace.streams.values())
    stream = trace.streams["decoder"]
    step = bench.stepper("step", len(stream.tokens))
    tenths = bench.pick("temperature", {n: f"{n / 10:g}" for n in (2, 5, 10, 15, 20, 30)}, 10, widget="slide")
    logits = model.module(source_ids, target_ids[:, : step + 1])[0, -1]
    chances, best = (logits * 10 / tenths).softmax(-1).topk(TOP)
    names = [token.label for token in model.reader.tokens(best.tolist())]
    top = bars(names, chances.tolist(), [f"{chance:.1%}" for chance in chances.tolist()], 1)

    last = len(trace.layers("decoder")) - 1
    own, cross = trace.layers("decoder")[last], trace.layers("cross")[last]
    rows = slice(max(0, step + 1 - RECENT), step + 1)
    read, following, count = stream.labels[rows], own[0].predicted_tokens, step + 1
    mean = np.mean([head.weights[rows, rows] for head in own], axis=0)
    texts = [[f"{w:.2f}" if j <= i else "" for j, w in enumerate(row)] for i, row in enumerate(mean)]
    attention = Grid(bench.say("own"), mean, read, read, "weights", (count, count), texts=texts)
    fresh = {"fresh": len(read) - 1}
    cache = Grid(
        bench.say("cache"),
        own[0].k[rows, :DIMENSIONS],
        read,
        [*map(str, range(DIMENSIONS))],
        "k",
        own[0].k[:count].shape,
        digits=1,
        extra=fresh,
    )
    across = np.mean([head.weights[step] for head in cross], axis=0)
    first = max(0, min(int(across.argmax()) - WIDEST // 2, len(across) - WIDEST))
    keys = slice(first, first + WIDEST)
    looks = Grid(
        bench.say("cross"), across[None, keys], read[-1:], cross[0].key_tokens[keys], "weights", (1, len(across))
    )

    span = slice(max(0, step + 1 - 8), max(8, count))
    known = np.arange(len(following))[span] == step
    sides = [bench.say("reads"), bench.say("predicts")]
    forced = Grid(
        bench.say("forcing"),
        np.tile(0.4 * known, (2, 1)),
        sides,
        look="weights",
        shape=(2, len(following)),
        texts=[stream.labels[span], following[span]],
    )

    hotter = float((logits * 5 / tenths).softmax(-1).max())
    question = change(bench, float(chances[0]), hotter, token=names[0])
    kept = 2 * count * sum(head.k.shape[1] for head in trace.heads("decoder"))
    finding = bench.say("finding", text=" ".join(following[:count]), kept=kept)
    board = [[plot(top, bench.say("top")), attention.panel(), cache.panel()], [looks.panel()], [forced.panel()]]
    return Scene(board, question, source(greedy_decode, KeyValueCache.extend), finding)
