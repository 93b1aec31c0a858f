"""Why attention: an RNN's chain beside all pairs."""

from itertools import combinations, pairwise

from ...figures.lessons import paths
from ...tables import numbered
from ..bench import Bench
from ..questions import among
from ..scene import Scene, plot

LONG_SENTENCE = "那只在公园里追蝴蝶的、毛色金黄的、带着红色项圈的小猫，最终还是没有抓到它。"
MOST = 48  # tokens that fit in a row


def scene(bench: Bench) -> Scene:
    labels = next(iter(bench.trace.streams.values())).labels[:MOST]
    count, names = len(labels), dict(enumerate(numbered(labels)))
    first, last = sorted([bench.pick("one", names, 0), bench.pick("other", names, max(count - 2, 0))])
    bench.button("long", {"text": LONG_SENTENCE, bench.key("one"): 7, bench.key("other"): 35})
    chain, pairs = list(pairwise(range(count))), list(combinations(range(count), 2))
    direct = [(first, last)] if first < last else []
    rows = [
        [plot(paths(labels, chain, chain[first:last]), bench.say("chain", steps=last - first))],
        [plot(paths(labels, pairs, direct), bench.say("pairs", steps=len(direct)))],
    ]
    question = among(bench, [count, 2 * count, count**3], count**2, count=count)
    return Scene(rows, question, "", bench.say("finding", count=count))
