"""Text to vectors: tokens, ids, embedding rows, × √d_model, + position."""

import numpy as np

from ...model import Transformer
from ...model.positions import ScaledEmbedding
from ..bench import Bench
from ..grids import Grid, Place, cellwise
from ..questions import among
from ..scene import Scene, sign, source

TOKENS, DIMENSIONS = 6, 4


def scene(bench: Bench) -> Scene:
    model, trace = bench.translator()
    stream, table = trace.streams["encoder"], model.module.embedding.weight.numpy()
    assert stream.embeddings is not None
    assert stream.positions is not None
    ids, width = [token.id or 0 for token in stream.tokens], table.shape[1]
    first = bench.slide("first", range(0, width - DIMENSIONS + 1, DIMENSIONS), 0)
    bench.button("example", {"text": "我爱你"})
    labels, columns = stream.labels[:TOKENS], [str(first + i) for i in range(DIMENSIONS)]

    def grid(name: str, whole: np.ndarray, formula: str = "", *sources: Grid) -> Grid:
        part = whole[:TOKENS, first : first + DIMENSIONS]
        why = cellwise(part, formula, *sources) if formula else looked_up if name == "rows" else None
        return Grid(bench.say(name), part, labels, columns, "signed", whole.shape, why)

    def looked_up(row: int, column: int) -> tuple[str, list[Place]]:
        return bench.say("looked_up", row=ids[row], column=first + column), [(numbers.name, row, 0)]

    numbers = Grid(bench.say("ids"), np.array(ids[:TOKENS])[:, None], labels, ["id"], shape=[len(ids)])
    rows = grid("rows", table[ids])
    scaled = grid("scaled", stream.embeddings, f"{{}} × √{width}", rows)
    codes = grid("codes", stream.positions)
    x = grid("x", stream.embeddings + stream.positions, "{} + {}", scaled, codes)
    board = [
        [numbers.panel(), sign("→"), rows.panel(), sign("→"), scaled.panel()],
        [sign("+"), codes.panel(), sign("="), x.panel()],
    ]
    question = among(bench, [len(ids) + 1, (len(ids) + 1) * width], width, count=len(ids), width=width)
    finding = bench.say("finding", entries=len(table), width=width)
    return Scene(board, question, source(ScaledEmbedding.forward, Transformer.embed), finding)
