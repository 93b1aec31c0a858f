"""MHA, GQA and MLA on real tensors: what each head reads, and what the cache keeps."""

import numpy as np
import torch

from ...arithmetic import Array
from ...model.attention import MultiHeadAttention
from ...model.cache import KeyValueCache
from ...model.grouped import GroupedQueryAttention
from ...model.latent import LatentAttention
from ..bench import Bench
from ..grids import Grid
from ..questions import among
from ..scene import Panel, Scene, sign, source

DESIGNS: dict[str, tuple[str, type[MultiHeadAttention]]] = {
    "mha": ("tiny-rope", MultiHeadAttention),
    "gqa": ("tiny-gqa", GroupedQueryAttention),
    "mla": ("tiny-mla", LatentAttention),
}
DIMENSIONS = 3


@torch.inference_mode()
def scene(bench: Bench) -> Scene:
    design = bench.choice("design", tuple(DESIGNS))
    name, attention = DESIGNS[design]
    model, trace = bench.sample(name), bench.trace_of(name, bench.text)
    position = bench.token("token", trace.tokens, min(2, len(trace.tokens) - 1))
    heads, cache = trace.layers()[0], KeyValueCache()
    model.module.decode(torch.tensor([[token.id for token in trace.tokens]]), cache=cache)
    kept = [part[0, ..., position, :].numpy() for part in next(iter(cache.values()))]
    numbers = [bench.say("figure.head_n", n=head.head) for head in heads]
    q, k, v = (np.stack([getattr(head, role)[position] for head in heads]) for role in "qkv")

    def grid(
        key: str, values: Array, look: str, rows: list[str], groups: list[int] | None = None, most: int = DIMENSIONS
    ) -> Panel:
        values = np.atleast_2d(values)
        tints = None if groups is None else np.repeat([groups], most, axis=0).T
        return Grid(bench.say(key), values, rows, look=look, tints=tints).corner(len(values), most).panel()

    if design == "mla":
        turned = model.module.config.rotary_width
        read = [
            grid("k_own", k[:, :-turned], "k", []),
            grid("k_rotary", k[:, -turned:], "k", [], [1] * len(k)),
            grid("v", v, "v", []),
        ]
        stored = [
            grid("latent", kept[0], "signed", [], most=8),
            sign("+"),
            grid("rotary_key", kept[1], "k", [], [1]),
        ]
    else:
        groups = [trace.sharing(head)[0] for head in heads] if design == "gqa" else None
        read = [grid("k", k, "k", [], groups), grid("v", v, "v", [], groups)]
        own = sorted(set(groups)) if groups else None
        stored = [grid("kept_k", kept[0], "k", [], own), sign("+"), grid("kept_v", kept[1], "v", [], own)]
    count, whole = sum(part.size for part in kept), 2 * model.module.config.width
    question = among(bench, [1, 2, len(heads)], len({row.tobytes() for row in v}), heads=len(heads))
    finding = bench.say("finding", name=name, count=count, whole=whole, share=count / whole)
    return Scene([[grid("q", q, "q", numbers), *read], stored], question, source(attention.keys_and_values), finding)
