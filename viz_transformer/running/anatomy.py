"""What a model has that a what-if could change, as one run of it shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from ..capture.altering import Place
from ..errors import InputError
from ..trace import Trace
from ..what_if import WhatIf


@dataclass(frozen=True)
class Anatomy:
    heads: Mapping[Place, int]  # of each attention, in running order
    explained: bool
    has_positions: bool
    scales_queries: bool  # before the product
    scales: frozenset[float]
    d_k: int

    @classmethod
    def of(cls, trace: Trace) -> Anatomy:
        encoder, decoder, cross = (trace.layers(k) if k in trace.kinds else [] for k in ("encoder", "decoder", "cross"))
        layers = [*encoder, *(chain(*zip(decoder, cross, strict=False)) if cross else decoder)]
        firsts = [layer[0] for layer in layers]
        stages = {stage for head in firsts if "q" in head.sources for stage in head.sources["q"].stages}
        codes = any(stream.positions is not None for stream in trace.streams.values())
        return cls(
            {(layer[0].kind, layer[0].layer): len(layer) for layer in layers},
            explained=all(head.explained for head in firsts) and len(layers) == len(trace.layers()),
            has_positions=codes or "rotated" in stages or any(head.bias is not None for head in firsts),
            scales_queries="scaled" in stages,
            scales=frozenset(head.scale for head in firsts),
            d_k=firsts[0].q.shape[1],
        )

    def check(self, what_if: WhatIf, causal_decoder: bool) -> None:
        """Says why, if a part of `what_if` cannot apply."""
        kinds = list(dict.fromkeys(kind for kind, _ in self.heads))
        for key, refused in {
            "cannot_alter": what_if and not self.explained,
            "no_positions_to_remove": not (what_if.positions or self.has_positions),
            "scales_queries": what_if.scale is not None and self.scales_queries,
            "never_scaled": what_if.scale == 1 and self.scales == {1},
            "already_causal": what_if.causal is True and "encoder" not in kinds,
            "no_mask_to_remove": what_if.causal is False and not ("decoder" in kinds and causal_decoder),
        }.items():
            if refused:
                raise InputError(key)
        for kind, layer, head in [*what_if.heads_off, *(pair[:3] for pair in what_if.blocked)]:
            if kind not in kinds:
                raise InputError("no_such_kind", kind=kind, kinds=", ".join(kinds))
            if (head or 0) >= self.heads.get((kind, layer or 0), 0):
                last = max(number for its_kind, number in self.heads if its_kind == kind)
                limits = {"last_layer": last, "last_head": self.heads[kind, last] - 1}
                raise InputError("no_such_head", layer=layer, head=head, **limits)
