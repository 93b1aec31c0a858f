"""Self-attention by hand, matrix by matrix."""

from ...model.attention import attend
from ..bench import Bench
from ..examples import WORDS, i_love_deep_learning
from ..grids import Grid, Place, cellwise, product, softmax, written
from ..questions import among
from ..scene import Scene, source


def scene(bench: Bench) -> Scene:
    example = i_love_deep_learning(bench)
    head = example.trace.heads()[0]
    stages = head.steps.stages
    q, k, v = (
        Grid(
            f"{role.upper()} = X·{w.name}",
            getattr(head, role),
            WORDS,
            look=role,
            why=product(getattr(head, role), example.x, w),
        )
        for role, w in example.weights.items()
    )

    def hidden_or_kept(row: int, column: int) -> tuple[str, list[Place]]:
        verdict = bench.say("viewer.visible" if head.visible[row, column] else "viewer.hidden")
        before, after = (written(stages[name][row, column]) for name in ("scaled", "masked"))
        return f"{verdict} {before} → {after}", [(scaled.name, row, column)]

    scores = Grid(
        bench.say("scores"), head.scores, WORDS, WORDS, "signed", why=product(head.scores, q, k, transposed=True)
    )
    scaled = Grid(
        bench.say("scaled"), stages["scaled"], (), WORDS, "signed", why=cellwise(stages["scaled"], "{} ÷ √3", scores)
    )
    masked = Grid(bench.say("masked"), stages["masked"], (), WORDS, "signed", why=hidden_or_kept)
    weights = Grid(bench.say("weights"), head.weights, WORDS, WORDS, "weights", why=softmax(head.weights, masked))
    output = Grid(bench.say("output"), head.output, (), ["0", "1", "2"], "v", why=product(head.output, weights, v))
    rows = [[example.x, *example.weights.values()], [q, k, v, scores], [scaled, masked, weights, output]]

    changed = int((example.x.values[:, 0] != 0).sum())
    question = among(bench, [1, 4, 12], changed)
    return Scene([[grid.panel() for grid in row] for row in rows], question, source(attend))
