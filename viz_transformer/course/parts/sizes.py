"""Parameters by part, for any sizes."""

from ...figures.lessons import bars
from ...model.attention import MultiHeadAttention
from ..bench import Bench
from ..questions import among
from ..scene import Scene, plot, source

PRESETS = {
    "paper": {
        "source": 10_000,
        "target": 8000,
        "width": 512,
        "inner": 2048,
        "layers": 6,
        "biases": False,
        "tied": False,
    },
    "small": {"source": 5000, "target": 5000, "width": 256, "inner": 1024, "layers": 3, "biases": True, "tied": False},
}


def count(source: int, target: int, width: int, inner: int, layers: int, biases: bool, tied: bool) -> dict[str, int]:
    """For `layers` in the encoder and as many in the decoder. Tied, one table serves both sides and the output."""
    attention = 4 * (width * width + width * biases)
    return {
        "embeddings": (source if tied else source + target) * width,
        "self_attention": 2 * layers * attention,
        "cross_attention": layers * attention,
        "feed_forward": 2 * layers * (2 * width * inner + inner + width),
        "norms": 5 * layers * 2 * width,
        "output": 0 if tied else target * (width + 1),
    }


def scene(bench: Bench) -> Scene:
    first = PRESETS["paper"]
    sizes = [bench.number(name, first[name], 1_000_000) for name in ("source", "target", "width", "inner", "layers")]
    switches = bench.switch("biases"), bench.switch("tied")
    for name, preset in PRESETS.items():
        bench.button(name, {bench.key(key): value for key, value in preset.items()})
    source_size, target_size, width, inner, layers = sizes
    parts = count(source_size, target_size, width, inner, layers, *switches)
    total = sum(parts.values())
    chart = bars(
        [bench.say(name) for name in parts],
        list(parts.values()),
        [f"{n:,}" for n in parts.values()],
        max(parts.values()),
    )
    wider = count(source_size, target_size, 2 * width, inner, layers, *switches)
    question = among(bench, [1, 2, 4, 8], round(wider["self_attention"] / parts["self_attention"]))
    finding = bench.say("quoted") if [*sizes, *switches] == list(first.values()) else ""
    return Scene(
        [[plot(chart, bench.say("total", total=total))]], question, source(MultiHeadAttention.__init__), finding
    )
