"""How large a KV cache grows, for any sizes."""

from ...figures.lessons import bars
from ...model.cache import KeyValueCache
from ..bench import Bench
from ..questions import among
from ..scene import Scene, plot, source

BYTES = 2  # a number, in half precision
SIZES = ("layers", "heads", "size", "groups", "latent", "rotary")
# name: the design that it uses, and its sizes. Those that it does not use are left as they are.
PUBLISHED = {
    "DeepSeek-V3": ("mla", {"layers": 61, "heads": 128, "size": 128, "latent": 512, "rotary": 64}),
    "Mistral 7B": ("gqa", {"layers": 32, "heads": 32, "size": 128, "groups": 8}),
    "Falcon 7B": ("mqa", {"layers": 32, "heads": 71, "size": 64}),
    "Llama 2 7B": ("mha", {"layers": 32, "heads": 32, "size": 128}),
    "GPT-2": ("mha", {"layers": 12, "heads": 12, "size": 64}),
}
UNUSED = {"groups": 8, "latent": 512, "rotary": 64}


def per_token(heads: int, size: int, groups: int, latent: int, rotary: int) -> dict[str, int]:
    """Numbers that one layer keeps of one token."""
    return {"mha": 2 * heads * size, "gqa": 2 * min(groups, heads) * size, "mqa": 2 * size, "mla": latent + rotary}


def scene(bench: Bench) -> Scene:
    name = bench.pick("model", {name: name for name in PUBLISHED})
    design, published = PUBLISHED[name]
    tokens = bench.slide("tokens", [2**n for n in range(10, 21)], 2**15)
    # Each model keeps its own edits, so that choosing it always starts from its published sizes.
    own = list(PUBLISHED).index(name)
    sizes = {key: bench.number(f"{key}:{own}", (UNUSED | published)[key], 100_000) for key in SIZES}
    layers = sizes["layers"]
    numbers = per_token(*(sizes[key] for key in SIZES[1:]))
    totals = [BYTES * tokens * layers * count for count in numbers.values()]
    is_published = published.items() <= sizes.items()
    labels = [key.upper() + (f" ← {name}" if key == design and is_published else "") for key in numbers]
    texts = [
        bench.say("bar", size=_in_units(total), count=n) for total, n in zip(totals, numbers.values(), strict=True)
    ]
    chart = plot(bars(labels, totals, texts, 1.35 * max(totals)), bench.say("chart", tokens=tokens, layers=layers))
    doubled = per_token(2 * sizes["heads"], *(sizes[key] for key in SIZES[2:]))
    question = among(bench, [1, 2, 4], doubled["mla"] // numbers["mla"])
    return Scene(
        [[chart]], question, source(KeyValueCache.extend), bench.say("finding", ratio=numbers["mha"] / numbers["mla"])
    )


def _in_units(size: float) -> str:
    unit = min((len(str(int(size))) - 1) // 3, 5)
    return f"{size / 1000**unit:,.1f} {' kMGTP'[unit]}B"
