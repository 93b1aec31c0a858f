"""The lessons. Each part is a function that asks a `Bench` for its controls' values and returns a `Scene`."""

from collections.abc import Callable
from importlib import import_module

from .bench import Bench
from .scene import Scene

# lesson: its parts, in order. Each part is the `scene` of the module of that name.
LESSONS = {
    "words": ("why", "vectors"),
    "attention": ("lookup", "hand", "cell", "scale"),
    "layer": ("heads", "block"),
    "order": ("swap", "codes", "learned"),
    "hiding": ("mask", "decoder"),
    "writing": ("generate", "diagram", "sizes"),
    "kinds": ("families",),
    "memory": ("sharing", "cache"),
    "mixture": ("experts",),
    "turning": ("rope", "stretch"),
}
PARTS = tuple(part for parts in LESSONS.values() for part in parts)


def part(name: str) -> Callable[[Bench], Scene]:
    return import_module(f"{__name__}.parts.{name}").scene
