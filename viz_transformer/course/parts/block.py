"""One encoder layer on real values: attention, add & norm, feed-forward, add & norm."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...model.block import EncoderLayer
from ...model.norms import AddAndNorm
from ..bench import Bench
from ..grids import Grid, Place, Why, cellwise, factor, written
from ..questions import change
from ..scene import Panel, Scene, source

TOKENS, DIMENSIONS = 5, 3


@torch.inference_mode()
def scene(bench: Bench) -> Scene:
    model, trace = bench.translator()
    pre_norm = bench.choice("norm", ("post", "pre")) == "pre"
    training = bench.choice("mode", ("inference", "training")) == "training"
    layer, stream, rate = model.module.encoder[0], trace.streams["encoder"], model.module.config.dropout
    assert isinstance(layer, EncoderLayer)
    # One fixed draw, in which some of the dropped numbers fall in the corner that is shown.
    dice = torch.rand(2, model.max_tokens, model.module.config.width, generator=torch.Generator().manual_seed(3))

    def grid(name: str, values: Tensor, why: Why | None = None) -> Grid:
        whole = Grid(name, values.numpy(), stream.labels, [str(i) for i in range(DIMENSIONS)], "signed", why=why)
        return whole.corner(TOKENS, DIMENSIONS)

    def normed(name: str, wrapper: nn.Module, x: Tensor, shown: Grid) -> tuple[Tensor, Grid]:
        norm = wrapper.norm
        assert isinstance(norm, nn.LayerNorm)
        result, mean, spread = norm(x), x.mean(-1).tolist(), (x.var(-1, correction=0) + norm.eps).sqrt().tolist()

        def why(row: int, column: int) -> tuple[str, list[Place]]:
            numbers = x[row, column], mean[row], spread[row], norm.weight[column], norm.bias[column]
            parts = dict(
                zip(("x", "mean", "spread", "gain", "shift"), (factor(float(n)) for n in numbers), strict=True)
            )
            return bench.say("written_norm", **parts, result=written(float(result[row, column])), width=x.size(-1)), [
                (shown.name, row, None)
            ]

        return result, grid(name, result, why)

    def sublayer(
        x: Tensor, start: Grid, key: str, work: Callable[[Tensor], Tensor], wrapper: nn.Module
    ) -> tuple[Tensor, Grid, list[Panel]]:
        """The sub-layer's result, its grid, and the row of grids that leads to it."""
        norm_name, row = bench.say(f"{key}_norm"), [start]
        given = x
        if pre_norm:
            given, shown = normed(norm_name, wrapper, x, start)
            row.append(shown)
        update = work(given)
        if training:  # by hand, since the model itself is shared and must stay in eval mode
            update = update * (dice[int(key == "feed"), : len(x)] >= rate) / (1 - rate)
        row.append(grid(bench.say(key), update))
        x = x + update
        row.append(grid(bench.say(f"{key}_sum"), x, cellwise(x.numpy(), "{} + {}", start, row[-1])))
        if not pre_norm:
            x, shown = normed(norm_name, wrapper, x, row[-1])
            row.append(shown)
        return x, row[-1], [each.panel() for each in row]

    x = model.module.embed(torch.tensor([[token.id for token in stream.tokens]]))[0]
    attention = lambda x: layer.self_attention(x[None], x[None], torch.tensor(True))[0]  # noqa: E731
    middle, shown, top = sublayer(x, grid("x", x), "attention", attention, layer.after_self_attention)
    end, _, bottom = sublayer(middle, shown, "feed", layer.feed_forward, layer.after_feed_forward)

    norm = layer.after_self_attention.get_submodule("norm")
    question = change(bench, float(norm(x)[0, 0]), float(norm(x + 5)[0, 0]))
    finding = bench.say("finding", before=float(x.std(-1).mean()), after=float(end.std(-1).mean()))
    notes = [finding, bench.say("dropped", rate=rate) if training else "", bench.say("untrained") if pre_norm else ""]
    return Scene(
        [top, bottom], question, source(EncoderLayer.forward, AddAndNorm.forward), " ".join(filter(None, notes))
    )
