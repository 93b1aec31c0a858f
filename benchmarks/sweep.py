"""The sweep beside one bare forward pass for each head, on sentences of 12 tokens and on a longer one.

python -m benchmarks.sweep
"""

from statistics import median

import torch

import viz_transformer as vt

from .stopwatch import in_python

CASES = [
    ("translator", "他明天要去城里买一本书。"),
    ("translator", "如果明天不下雨，我和我的朋友就去城里的商店买一些水果。"),
    ("openai-community/gpt2", "After lunch the children walked slowly down to the edge of the"),
    ("openai-community/gpt2", "The keys that the old man left on the table near the door " * 4 + "are"),
]


def chance_with(model, text, place):
    """The slow way to the same number: a what-if of one head, which the tests compare with the change by hand."""
    what_if = vt.WhatIf(heads_off=[place])
    script = model.script(text)
    with model._watch(what_if):
        logits = model.engine.logits(script.inputs)[0].log_softmax(-1)
    if script.answer:
        return logits[range(len(logits)), script.answer].sum().item()
    return logits[-1, model.engine.logits(script.inputs)[0, -1].argmax()].item()


@torch.inference_mode()
def main():
    print("| Model | Tokens | Threads | Heads | A bare pass for each | Sweep | Ratio | Largest gap in ln p |")
    print("|---" * 8 + "|")
    cores = torch.get_num_threads()
    for name, text in CASES:
        model = vt.load(name)
        inputs, sweep = model.script(text).inputs, vt.sweep(model, text)
        gap = max(abs(chance_with(model, text, place) - log) for place, log in list(sweep.without.items())[::5])
        for threads in dict.fromkeys((1, cores)):
            torch.set_num_threads(threads)
            bare = len(sweep.without) * median(in_python(model.engine.logits, inputs) for _ in range(21))
            ours = median(in_python(vt.sweep, model, text) for _ in range(3))
            print(
                f"| {name} | {len(model.reader.read(text).ids)} | {threads} | {len(sweep.without)} "
                f"| {bare:.0f} ms | {ours:.0f} ms | {bare / ours:.1f}× | {gap:.0e} |"
            )


if __name__ == "__main__":
    main()
