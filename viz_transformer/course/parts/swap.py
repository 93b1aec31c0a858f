"""Word order: a sentence beside the same one with its first and last tokens swapped."""

import numpy as np
import torch
from torch import Tensor

from ...capture import capture
from ...errors import InputError
from ...limits import check_text
from ...model import Transformer
from ...text.cleaning import language_of
from ..bench import Bench
from ..grids import Grid, Place, written
from ..questions import change
from ..scene import Scene, source

MOST = 7  # tokens that fit


def scene(bench: Bench) -> Scene:
    model, _ = bench.translator()
    module, text = model.module, bench.words("sentence", "猫追狗")
    with_positions = bench.switch("positions")
    layer = bench.pick("layer", {n: str(n) for n in range(len(module.encoder))}, len(module.encoder) - 1)
    head = bench.pick("head", {n: str(n) for n in range(module.config.heads)})
    check_text(text, "source", model.max_tokens)
    ids = model.vocabulary.read(text, language_of(text)).ids
    if not 2 <= len(ids) <= MOST:
        raise InputError("lesson_length", count=len(ids), least=2, most=MOST)
    order = [len(ids) - 1, *range(1, len(ids) - 1), 0]

    def weights(ids: list[int], positions: bool) -> np.ndarray:
        def encode(ids: Tensor) -> Tensor:
            x = module.embed(ids) if positions else module.embedding(ids)
            for block in module.encoder[: layer + 1]:
                x = block(x, torch.tensor(True))
            return x

        return capture(encode, torch.tensor([ids])).head(layer, head).weights

    swapped = [ids[i] for i in order]
    maps = {on: (weights(ids, on), weights(swapped, on)) for on in (False, True)}
    labels = [[token.label for token in model.reader.tokens(each)] for each in (ids, swapped)]
    names = [bench.say("original"), bench.say("swapped")]

    def grid(side: int) -> Grid:
        ours, theirs = maps[with_positions][side], maps[with_positions][1 - side]

        def why(row: int, column: int) -> tuple[str, list[Place]]:
            here, there = written(ours[row, column]), written(theirs[order[row], order[column]])
            pair = {"query": labels[side][row], "key": labels[side][column]}
            return bench.say("same_pair", **pair, here=here, there=there), [
                (names[1 - side], order[row], order[column])
            ]

        return Grid(names[side], ours, labels[side], labels[side], "weights", why=why, extra={"large": len(ids) <= 4})

    one, other = maps[with_positions]
    gap = float(np.abs(one - other[np.ix_(order, order)]).max())
    one, other = maps[False]
    question = change(bench, one[0, -1], other[-1, 0], first=labels[0][0], last=labels[0][-1])
    return Scene(
        [[grid(0).panel(), grid(1).panel()]], question, source(Transformer.embed), bench.say("finding", gap=gap)
    )
