"""What the viewer is looking at."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..analysis.maps import maps_of, sides
from ..analysis.scores import SCORES
from ..arithmetic import stage_names
from ..figures.pooling import SIDE
from ..head import Head
from ..trace import Trace

FIXED_STEPS = 5  # in the arithmetic panel, beside one for each adjustment
DERIVED_SIDE = 96  # tokens; a longer derived map is sent a tile at a time, since it brings its sources along
ORDERS = ("layers", "labels", "link", *SCORES)


def is_long(head: Head) -> bool:
    """Whether its numbers are too many to send at once."""
    return max(head.weights.shape) > SIDE


def stages_of(head: Head, derived: bool = False) -> list[str]:
    if derived:
        return ["weights"] if max(head.weights.shape) > DERIVED_SIDE else ["weights", "lines", "text"]
    matrices = ["scores", *stage_names(head.adjustments), "masked", "weights"] if head.explained else ["weights"]
    return matrices if is_long(head) else [*matrices, "lines", "text"]


@dataclass(frozen=True)
class View:
    kind: str
    layer: int
    head: int
    query: int | None = None  # the pinned cell, if there is one
    key: int | None = None
    stage: str = "weights"
    step: int | None = None  # how many steps are revealed; None shows all
    origin: int | None = None  # 1 to write out where q, k and v came from
    zoom: tuple[int, ...] | None = None  # the first and last query in sight, then the first and last key
    near: tuple[int, ...] | None = None  # the query and key being pointed at, if their numbers were missing
    order: str = "layers"  # of the overview
    map: str = "weights"
    words: int | None = None  # 1 to merge word pieces
    typed: int | None = None  # 1 to hide the tokens that nobody typed

    @property
    def is_derived(self) -> bool:
        return bool(self.map != "weights" or self.words or self.typed)

    @property
    def pinned(self) -> tuple[int, int] | None:
        return None if self.query is None or self.key is None else (self.query, self.key)

    @classmethod
    def within(cls, trace: Trace, wish: Mapping[str, object]) -> View:
        """The nearest view that this trace has. Links go stale and are edited by hand, so nothing is an error."""

        def indices(name: str, *counts: int) -> tuple[int, ...] | None:
            parts = as_text(wish.get(name)).split(",")
            if len(parts) != len(counts) or not all(part.isdecimal() and len(part) < 9 for part in parts):
                return None
            numbers = tuple(map(int, parts))
            return numbers if all(map(int.__lt__, numbers, counts, strict=True)) else None

        def index(name: str, count: int) -> int | None:
            return (indices(name, count) or (None,))[0]

        kind = str(wish["kind"]) if wish.get("kind") in trace.kinds else trace.kinds[-1]
        layers = trace.layers(kind)
        layer = layers[index("layer", len(layers)) or 0]
        head = layer[index("head", len(layer)) or 0]
        words, typed = index("words", 2) or None, index("typed", 2) or None
        shown = str(wish["map"]) if wish.get("map") in maps_of(head) else cls.map
        derived = bool(shown != cls.map or words or typed)
        rows, columns = map(len, sides(head, bool(words), bool(typed))) if derived else head.weights.shape
        query, key = index("query", rows), index("key", columns)
        if query is None or key is None:
            query = key = None
        zoom = indices("zoom", rows, rows, columns, columns)
        return cls(
            kind,
            head.layer,
            head.head,
            query,
            key,
            stage=str(wish["stage"]) if wish.get("stage") in stages_of(head, derived) else cls.stage,
            step=index("step", FIXED_STEPS + len(head.adjustments) + 1) or None,
            origin=index("origin", 2) or None,
            zoom=zoom if zoom and zoom[0] <= zoom[1] and zoom[2] <= zoom[3] else None,
            near=indices("near", rows, columns),
            order=str(wish["order"]) if wish.get("order") in ORDERS else cls.order,
            map=shown,
            words=words,
            typed=typed,
        )

    def of(self, trace: Trace) -> Head:
        return trace.head(self.layer, self.head, self.kind)


def as_text(value: object) -> str:
    """A value of a view as it stands in a link."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
