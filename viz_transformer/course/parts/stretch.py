"""Past the trained length: the measured loss and attention with plain RoPE, NTK and YaRN."""

from dataclasses import replace
from threading import Condition

import numpy as np
import torch
from cachetools import LRUCache, cached

from ...arithmetic import Array
from ...capture import capture
from ...figures.attention import drawn
from ...figures.lessons import heat, lines
from ...model import Transformer
from ...model.config import CHOICES
from ...model.rope import RotaryAttend, ntk_frequencies, yarn_frequencies
from ...text.objectives import next_token
from ...trained.model import Trained
from ...training.learner import token_losses
from ..bench import Bench
from ..passage import PASSAGE
from ..questions import among
from ..scene import Scene, plot, source

NAME, BLOCK, SIDE = "tiny-rope", 64, 96  # tokens that a point of the loss stands for, and cells of the map


def scene(bench: Bench) -> Scene:
    model, names = bench.sample(NAME), {way: bench.say(way) for way in CHOICES["extension"]}
    shown = bench.choice("way", CHOICES["extension"])
    stretch = bench.pick("stretch", {n: f"{n}×" for n in (2, 3, 4)}, 3, widget="choice")
    layer = bench.pick("layer", {n: str(n) for n in range(len(model.module.decoder))})
    head = bench.pick("head", {n: str(n) for n in range(model.module.config.heads)})
    trained = _trained_length(model)
    losses = {way: _losses(model, way, stretch) for way in names}
    middles = (np.arange(len(losses[shown])) + 0.5) * BLOCK
    loss = lines(middles, {names[way]: losses[way] for way in names}, bench.say("codes.position"), bench.say("loss"))
    loss["layout"]["shapes"] = [
        {
            "type": "line",
            "x0": trained,
            "x1": trained,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": "#808090", "dash": "dash"},
        }
    ]

    speeds = {way: _speeds(_extended(model, way, stretch)) for way in names}
    slowing = {names[way]: speeds["none"] / speeds[way] for way in names}
    pairs = lines(np.arange(len(speeds["none"])), slowing, bench.say("pair"), bench.say("slower"))
    weights = _maps(model, shown, stretch)[layer, head]
    attention = heat(weights["z"], bench.say("viewer.key_axis"), bench.say("viewer.query_axis"), signed=False)
    attention["data"][0] |= weights | {"zmin": 0, "zmax": 1}

    past = {way: float(losses[way][trained // BLOCK :].mean()) for way in names}
    question = among(bench, list(names.values()), names[min(past, key=past.__getitem__)], **past)
    finding = bench.say("finding", trained=trained, within=float(losses["none"][: trained // BLOCK].mean()), **past)
    rows = [
        [plot(loss, bench.say("losses"))],
        [
            plot(pairs, bench.say("speeds")),
            plot(attention, bench.say("attention", way=names[shown], block=weights["dx"])),
        ],
    ]
    return Scene(rows, question, source(ntk_frequencies, yarn_frequencies), finding)


def _trained_length(model: Trained) -> int:
    return -(-model.stored.trained_tokens // BLOCK) * BLOCK


def _extended(model: Trained, way: str, stretch: int) -> Transformer:
    """The same weights, not a copy, with other speeds."""
    with torch.device("meta"):
        module = Transformer(
            replace(model.module.config, extension=way, stretch=stretch, trained_length=_trained_length(model))
        )
    module.requires_grad_(False).load_state_dict(model.module.state_dict(), assign=True)
    return module.eval()


def _speeds(module: Transformer) -> Array:
    return next(part for part in module.modules() if isinstance(part, RotaryAttend)).speeds_and_length()[0].numpy()


def _text(model: Trained, stretch: int) -> list[int]:
    return model.vocabulary.read(PASSAGE, "en").ids[: stretch * _trained_length(model)]


@cached(LRUCache(16), condition=Condition())
@torch.inference_mode()
def _losses(model: Trained, way: str, stretch: int) -> Array:
    """The text is read once from the start of each block, round to its beginning again.

    So every stretch of positions is tested on the same tokens, and only their place differs.
    """
    module, ids = _extended(model, way, stretch), _text(model, stretch)
    for part in module.modules():
        if isinstance(part, RotaryAttend):  # the same result, several times sooner at this length
            part.attend = lambda q, k, v, _: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    turns = (token_losses(module, [next_token(ids[at:] + ids[:at])])[:-1] for at in range(0, len(ids), BLOCK))
    return torch.stack(list(turns)).mean(0).view(-1, BLOCK).mean(1).numpy()


@cached(LRUCache(16), condition=Condition())
def _maps(model: Trained, way: str, stretch: int) -> dict[tuple[int, int], dict[str, Array]]:
    trace = capture(_extended(model, way, stretch).states, torch.tensor([next_token(_text(model, stretch)).read[:-1]]))
    return {(h.layer, h.head): drawn(np.where(h.visible, h.weights, -np.inf), side=SIDE) for h in trace.heads()}
