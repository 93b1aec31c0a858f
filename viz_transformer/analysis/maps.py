"""Maps that are worked out from the weights. None of them is itself the softmax of a q·k."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..arithmetic import Array, entropy_terms
from ..errors import InputError
from ..head import Head
from ..trace import Trace
from .words import groups, word

if TYPE_CHECKING:
    import pandas as pd

MAPS = ("weights", "mean", "rollout", "norm", "entropy")

type Groups = Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class AttentionMap:
    name: str
    head: Head
    query_tokens: list[str]
    key_tokens: list[str]
    values: Array = field(repr=False)  # (query, key)
    visible: Array = field(repr=False)
    hidden_share: float  # of the shown rows' total, on keys that were left out. The rest is not scaled up.
    query_groups: Groups = field(repr=False)  # the positions in each row
    key_groups: Groups = field(repr=False)
    by_token: Array = field(repr=False)  # before anything was merged or hidden
    parts: Mapping[str, Array] = field(repr=False)  # what `by_token` was made from

    def to_frame(self) -> "pd.DataFrame":
        from ..tables import labelled

        return labelled(self.head, self.values, self.query_tokens, self.key_tokens, ("query", "key"))


def maps_of(head: Head) -> tuple[str, ...]:
    """Rollout multiplies one layer's map by another's, so queries and keys must be the same tokens."""
    return tuple(name for name in MAPS if name != "rollout" or head.kind != "cross")


def sides(head: Head, merge_words: bool, hide_special: bool) -> tuple[Groups, Groups]:
    """An output's start token keeps its row, which is the one that predicts the first word."""
    queries, keys = (
        groups(stream, merge=merge_words, hide=hide) or groups(stream, merge=merge_words, hide=False)
        for stream, hide in ((head.queries, hide_special and not head.queries.writes), (head.keys, hide_special))
    )
    return queries, keys


def attention_map(
    trace: Trace, head: Head, name: str = "weights", *, merge_words: bool = False, hide_special: bool = False
) -> AttentionMap:
    """One of `MAPS`. "mean" and "rollout" take only the kind and the layer from `head`."""
    if name not in maps_of(head):
        raise InputError("no_such_map", name=name, names=", ".join(maps_of(head)))
    by_token, visible, parts = _by_token(trace.layers(head.kind), head, name)
    queries, keys = sides(head, merge_words, hide_special)
    # A word receives all that its pieces receive, and gives what they give on average.
    rows = _summed(by_token, queries) / np.array([[len(group)] for group in queries], np.float32)
    values = _summed(rows.T, keys).T
    hidden = np.delete(rows, np.concatenate(keys), axis=1).sum() / (rows.sum() or 1)
    seen = _summed(_summed(visible, queries).T, keys).T
    query_tokens = [word(head.queries, group) for group in queries]
    if head.queries.writes and (after := head.predicted_tokens):
        query_tokens = [f"{read} → {after[group[-1]]}" for read, group in zip(query_tokens, queries, strict=True)]
    key_tokens = [word(head.keys, group) for group in keys]
    return AttentionMap(
        name, head, query_tokens, key_tokens, values, seen, float(hidden), queries, keys, by_token, parts
    )


def _by_token(layers: Sequence[Sequence[Head]], head: Head, name: str) -> tuple[Array, Array, dict[str, Array]]:
    if name == "mean":
        heads = np.stack([other.weights for other in layers[head.layer]], axis=1)  # (query, head, key)
        return heads.mean(axis=1), _any_visible(layers[head.layer]), {"heads": heads}
    if name == "rollout":
        own: Array = np.eye(len(head.q), dtype=np.float32)
        mixed = before = rolled = own
        for layer in layers[: head.layer + 1]:
            # The residual connection passes each token straight on, beside what attention brings.
            mixed = (sum(other.weights for other in layer) / len(layer) + own) / 2
            before, rolled = rolled, mixed @ rolled
        return rolled, _any_visible(layers[head.layer]) | (rolled > 0), {"mixed": mixed, "before": before.T}
    if name == "norm":
        norms = np.linalg.norm(head.v, axis=1)
        totals = head.weights @ norms
        scaled = head.weights * norms / np.where(totals > 0, totals, 1)[:, None]
        return scaled, head.visible, {"weights": head.weights, "norms": norms[None], "totals": totals}
    if name == "entropy":
        terms = entropy_terms(head.weights)
        return terms, head.visible, {"weights": head.weights, "totals": terms.sum(axis=1)}
    return head.weights, head.visible, {}


def _any_visible(layer: Sequence[Head]) -> Array:
    return np.logical_or.reduce([head.visible for head in layer])


def _summed(matrix: Array, rows: Groups) -> Array:
    """For a mask, a sum is "any"."""
    starts = np.cumsum([0, *map(len, rows[:-1])])
    return np.add.reduceat(matrix[np.concatenate(rows)], starts, axis=0, dtype=matrix.dtype)
