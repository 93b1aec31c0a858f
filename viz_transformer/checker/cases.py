"""Everything that a check can find. The wording of each case is under [check_CASE] in the locale files."""

from typing import NamedTuple


class Case(NamedTuple):
    kind: str
    check: str  # that it keeps from passing
    lesson: str | None  # a part of the course
    # None for a fault in any design. Otherwise it is a question, until this field of `Expect` is stated.
    intent: str | None = None


ASK = "ask"  # the intent of a question that no statement turns into a fault

CASES = {
    "crash": Case("crash", "run", None),
    "returns_nothing": Case("returns-nothing", "run", None),
    "causal_inverted": Case("mask-inverted", "causal", "mask"),
    "padding_inverted": Case("mask-inverted", "padding", "mask"),
    "all_hidden": Case("mask-inverted", "padding", "mask"),
    "weak_fill": Case("mask-ineffective", "masks", "mask"),
    "weak_term": Case("mask-ineffective", "masks", "mask"),
    "discarded": Case("mask-ineffective", "masks", "mask"),
    "mask_unused": Case("mask-ineffective", "masks", "mask"),
    "mask_late": Case("mask-after-softmax", "masks", "mask"),
    "sees_next": Case("mask-off-by-one", "causal", "mask"),
    "misses_self": Case("mask-off-by-one", "causal", "mask"),
    "not_causal": Case("mask-missing", "causal", "decoder", "causal"),
    "leak": Case("future-leak", "causal", "decoder", "causal"),
    "causal_cross": Case("cross-masked", "cross", "decoder", ASK),
    "padding_visible": Case("padding-missing", "padding", "mask", "pad_id"),
    "padding_first": Case("mask-inverted", "padding", "mask", ASK),
    "padding_rows": Case("padding-axis", "padding", "mask"),
    "padding_rows_causal": Case("padding-axis", "padding", "mask", ASK),
    "scale_width": Case("wrong-scale", "scale", "scale"),
    "scale_upwards": Case("wrong-scale", "scale", "scale"),
    "scale_late": Case("wrong-scale", "scale", "scale"),
    "scale_none": Case("wrong-scale", "scale", "scale", "scaled"),
    "scale_other": Case("wrong-scale", "scale", "scale", "scaled"),
    "softmax_axis": Case("softmax-axis", "softmax", "lookup"),
    "split": Case("head-split", "split", "heads"),
    "join": Case("head-join", "join", "heads"),
    "join_batch": Case("head-join", "join", "heads"),
    "cross_swapped": Case("cross-swapped", "cross", "decoder"),
    "cross_mixed": Case("cross-swapped", "cross", "decoder"),
    "encoder_unused": Case("encoder-unused", "reach", "decoder"),
    "layer_unused": Case("layer-unused", "reach", "block"),
    "dropout": Case("dropout-active", "dropout", "block"),
    "random": Case("random-output", "dropout", "block", ASK),
    "no_eval": Case("eval-missing", "dropout", "block", ASK),
    "positions_batch": Case("positions-batch-axis", "positions", "codes"),
    "positions_none": Case("positions-missing", "positions", "swap", "positions"),
    "tokens_first": Case("attention-batch-axis", "layout", "heads", ASK),
    "unregistered": Case("layers-unregistered", "parameters", "diagram"),
    "remade": Case("layers-unregistered", "parameters", "diagram"),
    "remade_norm": Case("layers-unregistered", "parameters", "diagram", ASK),
    "size_ignored": Case("sizes-ignored", "sizes", "sizes"),
    "size_coincides": Case("sizes-ignored", "sizes", "sizes", ASK),
    "size_unread": Case("sizes-ignored", "sizes", "sizes", ASK),
    "nan": Case("nan", "nan", "mask"),
    "nan_given": Case("nan", "nan", None),
}
