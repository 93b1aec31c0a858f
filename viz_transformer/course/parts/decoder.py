"""The decoder's two attentions, in the viewer."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from ...model.block import DecoderLayer
from ...trace import Trace
from ..bench import Bench
from ..questions import among
from ..scene import Scene, source

_single_heads: WeakKeyDictionary[Trace, dict[tuple[str, int, int], Trace]] = WeakKeyDictionary()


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
    single = _single_heads.setdefault(trace, {}).setdefault((kind, layer, head.head), replace(trace, all_heads=(head,)))
    return Scene([], question, source(DecoderLayer.forward), finding, single)
