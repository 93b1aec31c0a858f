"""Things that real models show. Each is a link, and a caption whose numbers come from the runs that it opens."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..analysis.comparing import compare
from ..analysis.scores import pattern_scores
from ..trace import Trace

BERT, BERT_ZH = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese"
GPT2, T5 = "openai-community/gpt2", "google-t5/t5-small"
TIRED, WIDE = (f"The animal didn't cross the street because it was too {word}." for word in ("tired", "wide"))
TIRED_ZH, WIDE_ZH = (f"动物没有穿过马路，因为它太{word}了。" for word in "累宽")
RED_CAR = "她昨天买了一辆红色的车。"
RANDOM_WORDS = (
    "leave wind message appropriate faces prep permanent make going parking intellect rich east position concern "
    "folks concerns whole cannot showing experien prov topic seemed considered"
)  # gpt2's `repeated_text()`
FLIP = 0.05  # by which a head must prefer one noun in the first sentence, and the other in the second

type Facts = dict[str, object]


@dataclass(frozen=True)
class Finding:
    link: Mapping[str, object]
    facts: Callable[[Trace, Trace], Facts]  # of the run, and of the one that it is compared with
    misleading: bool = False


def _pronoun(layer: int, head: int, query: str, one: list[str], other: list[str]) -> Callable[[Trace, Trace], Facts]:
    def facts(*traces: Trace) -> Facts:
        stream = traces[0].heads()[0].keys
        rows = np.array([[h.weights[stream.position(query)] for h in trace.heads()] for trace in traces])
        first, second = (
            rows[..., list(map(stream.position, tokens))].sum(-1) for tokens in (one, other)
        )  # (run, head)
        lead, ours = first - second, traces[0].heads().index(traces[0].head(layer, head))
        return {
            **dict(
                zip(("a_first", "b_first", "a_second", "b_second"), [*first[:, ours], *second[:, ours]], strict=True)
            ),
            "flips": int(((lead[0] > FLIP) & (lead[1] < -FLIP)).sum()),
            "heads": lead.shape[1],
            "a_mean": lead[0].mean(),
            "b_mean": lead[1].mean(),
        }

    return facts


def _scores(name: str, *places: tuple[str, int, int]) -> Callable[[Trace, Trace], Facts]:
    def facts(trace: Trace, _: Trace) -> Facts:
        scores, order = pattern_scores(trace), [head.place for head in trace.heads()]
        return {"scores": [scores[name][order.index(place)] for place in places], "first": scores["first"].mean()}

    return facts


def _aligned(layer: int, head: int, *pairs: tuple[str, str]) -> Callable[[Trace, Trace], Facts]:
    def facts(trace: Trace, _: Trace) -> Facts:
        cross = trace.head(layer, head, "cross")
        rows = [cross.weights[cross.predicted_tokens.index(written)] for written, _ in pairs]
        return {"weights": [row[cross.keys.position(read)] for row, (_, read) in zip(rows, pairs, strict=True)]}

    return facts


def _largest_gap(query: str | None = None) -> Callable[[Trace, Trace], Facts]:
    def facts(one: Trace, other: Trace) -> Facts:
        comparison, heads = compare(one, other), one.heads(one.kinds[0])
        rows = slice(None) if query is None else heads[0].queries.position(query)
        gap = max(np.abs(comparison.difference(head)[rows]).max() for head in heads)
        return {"gap": gap, "heads": len(heads), "a": one.output_text, "b": other.output_text}

    return facts


def _one_back(trace: Trace, _: Trace) -> Facts:
    return {"weights": np.diagonal(trace.head(6, 3).weights, -1)[1:3]}


def _guess(trace: Trace, _: Trace) -> Facts:
    token, chance = trace.guesses[0].candidates[0]
    return {"token": token.label, "chance": chance}


def _turned_off(after: Trace, before: Trace) -> Facts:
    assert after.what_if is not None
    off = [before.head(layer, head, kind) for kind, layer, head in after.what_if.heads_off]
    chances = [np.prod([p.probability for p in trace.streams["decoder"].predictions]) for trace in (before, after)]
    return {"brightest": max(head.weights.max() for head in off), "before": chances[0], "after": chances[1]}


def _resting(trace: Trace, _: Trace) -> Facts:
    return {"share": np.mean([head.weights[:, -1] for head in trace.layers("encoder")[0]])}


def _link(model: str, text: str, kind: str, layer: int, head: int, **more: object) -> dict[str, object]:
    return {"model": model, "text": text, "kind": kind, "layer": layer, "head": head} | {
        name.replace("if_", "if-"): value for name, value in more.items()
    }


_IT = {"tab": "compare", "text2": WIDE, "query": 10, "key": 2, "against": 8}
_UNORDERED = {"tab": "compare", "text2": "狗追猫", "if_positions": "off", "if2": 1}

FINDINGS = {
    "alignment": Finding(
        _link("translator", RED_CAR, "cross", 2, 4, stage="text", query=1, key=3),
        _aligned(2, 4, ("bought", "买"), ("yesterday", "昨")),
    ),
    "no_order": Finding(_link("translator", "猫追狗", "encoder", 1, 2, **_UNORDERED), _largest_gap()),
    "full_stop": Finding(_link("translator", RED_CAR, "encoder", 0, 0, order="punctuation"), _resting, True),
    "bright": Finding(
        _link("translator", RED_CAR, "encoder", 0, 1, tab="what_if", if_off="encoder.0.1", sweep=1), _turned_off, True
    ),
    "flip": Finding(_link(BERT, TIRED, "encoder", 6, 10, **_IT), _pronoun(6, 10, "it", ["animal"], ["street"])),
    "strongest": Finding(
        _link(BERT, TIRED, "encoder", 3, 10, **_IT), _pronoun(3, 10, "it", ["animal"], ["street"]), True
    ),
    "too_early": Finding(
        _link(GPT2, TIRED, "decoder", 4, 3, tab="compare", text2=WIDE, query=8, key=1, against=6),
        _largest_gap("it"),
        True,
    ),
    "no_flip": Finding(
        _link(BERT_ZH, TIRED_ZH, "encoder", 8, 1, tab="compare", text2=WIDE_ZH, query=12, key=1, against=7),
        _pronoun(8, 1, "它", ["动", "物"], ["马", "路"]),
        True,
    ),
    "previous_zh": Finding(_link(BERT_ZH, "猫追狗", "encoder", 6, 3, order="previous"), _one_back),
    "permuted": Finding(_link(BERT_ZH, "猫追狗", "encoder", 6, 3, **_UNORDERED), _largest_gap()),
    "capital": Finding(_link(BERT_ZH, "北京是中国的首[MASK]。", "encoder", 0, 0, query=8, key=7), _guess),
    "previous": Finding(_link(GPT2, TIRED, "decoder", 4, 11, order="labels"), _scores("previous", ("decoder", 4, 11))),
    "induction": Finding(
        _link(GPT2, f"{RANDOM_WORDS} {RANDOM_WORDS}", "decoder", 5, 5, order="induction"),
        _scores("induction", ("decoder", 5, 5), ("decoder", 7, 10), ("decoder", 6, 9)),
    ),
    "french": Finding(
        _link(T5, "translate English to French: The black cat eats the red apple.", "cross", 3, 0),
        _aligned(3, 0, ("chat", "cat"), ("noir", "black")),
    ),
}
