"""The decoder's two attentions, in the viewer."""

from dataclasses import replace

from ...model.block import DecoderLayer
from ..bench import Bench
from ..questions import among
from ..scene import Scene, source


def scene(bench: Bench) -> Scene:
    _, trace = bench.translator()
    kind = bench.choice("kind", ("decoder", "cross"))
    layers = trace.layers(kind)
    layer = bench.pick("layer", {n: str(n) for n in range(len(layers))}, len(layers) - 1)
    head = layers[layer][bench.pick("head", {n: str(n) for n in range(len(layers[layer]))})]
    cross = trace.heads("cross")[0]
    written, read = cross.weights.shape
    question = among(bench, [1, written, read + written], len(cross.v), written=written, read=read)
    finding = bench.say(f"{kind}_finding", queries=len(head.q), keys=len(head.k))
    return Scene([], question, source(DecoderLayer.forward), finding, replace(trace, all_heads=(head,)))
