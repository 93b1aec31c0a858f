"""Writing, one token at a time."""

import torch
from torch import Tensor

from .cache import KeyValueCache
from .transformer import Transformer


@torch.inference_mode()
def greedy_decode(
    model: Transformer, source: Tensor | None, target: Tensor, end_id: int, max_steps: int
) -> list[list[int]]:
    """Take the likeliest next token and feed it back in, until that token is `end_id`.

    `target` is (batch, token): a start token, or a prompt if there is no `source`. Returns the
    tokens written for each sentence, with the end token unless the steps ran out first.
    """
    memory = None if source is None else model.encode(source)
    cache = KeyValueCache() if model.config.causal else None
    written: list[list[int]] = [[] for _ in target]
    unfinished = torch.arange(len(target), device=target.device)

    for _ in range(max_steps):
        last = model.decode(target, memory, source, cache)[:, -1]  # (batch, width)
        chosen = model.predict(last).argmax(dim=-1)  # (batch,)
        target = torch.cat([target, chosen[:, None]], dim=1)
        for sentence, token in zip(unfinished.tolist(), chosen.tolist(), strict=True):
            written[sentence].append(token)

        going = chosen != end_id
        if not going.any():
            break
        if not going.all():  # finished sentences leave the batch
            unfinished, target = unfinished[going], target[going]
            if source is not None and memory is not None:
                source, memory = source[going], memory[going]
            if cache:
                cache.keep(going)
    return written
