"""A mixture of experts: what the router made of each token."""

import numpy as np
import torch

from ...capture.modules import watch_outputs
from ...figures.lessons import bars
from ...model.experts import MixtureOfExperts, Router
from ..bench import Bench
from ..grids import Grid, Place, factor, written
from ..questions import among
from ..scene import Scene, plot, source
from .diagram import parameters

NAME, TOKENS = "tiny-moe", 7


@torch.inference_mode()
def scene(bench: Bench) -> Scene:
    module, trace = bench.sample(NAME).module, bench.trace_of(NAME, bench.text)
    config = module.config
    mixture = module.decoder[bench.pick("layer", {n: str(n) for n in range(len(module.decoder))}, 1)].feed_forward
    assert isinstance(mixture, MixtureOfExperts)
    with watch_outputs(mixture.router) as routings:
        module.states(torch.tensor([[token.id for token in trace.tokens]]))
    scores, chosen, gates = (tensor.numpy() for tensor in routings[0])
    balance, labels = mixture.router.balance.numpy(), [token.label for token in trace.tokens]
    numbers = [str(n) for n in range(config.experts)]

    def scored(row: int, expert: int) -> tuple[str, list[Place]]:
        terms = written(scores[row, expert]), factor(balance[expert]), written(scores[row, expert] + balance[expert])
        return bench.say("taken" if expert in chosen[row] else "passed", sum="{} + {} = {}".format(*terms)), []

    def gated(row: int, expert: int) -> tuple[str, list[Place]]:
        if expert not in chosen[row]:
            return bench.say("always" if expert == config.experts else "idle"), []
        total = " + ".join(written(scores[row, n]) for n in chosen[row])
        text = f"{written(scores[row, expert])} ÷ ({total}) = {written(spread[row, expert])}"
        return text, [(table.name, row, int(n)) for n in chosen[row]]

    spread = np.zeros((len(scores), config.experts + 1))
    np.put_along_axis(spread, chosen, gates, axis=1)
    spread[:, -1] = 1
    texts = [[f"{gate:.2f}" if gate else "" for gate in row] for row in spread[:TOKENS]]
    table = Grid(bench.say("scores"), scores, labels, numbers, "weights", why=scored).corner(TOKENS, config.experts)
    columns = [*numbers, bench.say("shared")]
    used = Grid(bench.say("gates"), spread, (), columns, "weights", why=gated, texts=texts).corner(TOKENS, len(columns))

    load = np.bincount(chosen.ravel(), minlength=config.experts).tolist()
    total = parameters(module)
    active = total - len(module.decoder) * (config.experts - config.chosen_experts) * parameters(mixture.shared)
    charts = [
        plot(bars(numbers, load, list(map(str, load)), max(load)), bench.say("load", count=len(scores))),
        plot(
            bars(
                [bench.say("total"), bench.say("active")], [total, active], [f"{total:,}", f"{active:,}"], 1.1 * total
            ),
            bench.say("parameters"),
        ),
    ]
    question = among(
        bench, [1, config.chosen_experts, config.experts + 1], int((spread[0] > 0).sum()), chosen=config.chosen_experts
    )
    return Scene(
        [[table.panel(), used.panel()], charts],
        question,
        source(Router.forward),
        bench.say("finding", share=active / total),
    )
