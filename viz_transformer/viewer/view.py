"""What the viewer is looking at."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..trace import Head, Trace

STAGES = ("scores", "scaled", "masked", "weights", "lines")
STEPS = 6  # in the arithmetic panel


@dataclass(frozen=True)
class View:
    kind: str
    layer: int
    head: int
    query: int | None = None  # the pinned cell, if there is one
    key: int | None = None
    stage: str = "weights"
    step: int | None = None  # how many steps are revealed; None shows all
    origin: int | None = None  # 1 to write out x·W + b

    @classmethod
    def within(cls, trace: Trace, wish: Mapping[str, str]) -> "View":
        """The nearest view that this trace has. Links go stale and are edited by hand, so nothing is an error."""

        def index(name: str, count: int) -> int | None:
            text = wish.get(name, "")
            return int(text) if text.isdecimal() and len(text) < 9 and int(text) < count else None

        kind = wish["kind"] if wish.get("kind") in trace.kinds else trace.kinds[-1]
        last = trace.heads(kind)[-1]
        head = trace.head(index("layer", last.layer + 1) or 0, index("head", last.head + 1) or 0, kind)
        query, key = index("query", len(head.q)), index("key", len(head.k))
        if query is None or key is None:
            query = key = None
        stage = wish["stage"] if wish.get("stage") in (STAGES if head.explained else STAGES[-2:]) else cls.stage
        return cls(
            kind, head.layer, head.head, query, key, stage, index("step", STEPS + 1) or None, index("origin", 2) or None
        )

    def of(self, trace: Trace) -> Head:
        return trace.head(self.layer, self.head, self.kind)
