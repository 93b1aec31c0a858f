"""Writing a translation, one token at a time."""

import torch
from torch import Tensor

from .cache import KeyValueCache
from .transformer import Transformer


@torch.inference_mode()
def greedy_decode(model: Transformer, source: Tensor, start: Tensor, end_id: int, max_steps: int) -> list[list[int]]:
    """Take the likeliest next token and feed it back in, until that token is `end_id`.

    `source` is (batch, token) and `start` is (batch,). Returns the tokens written for each
    sentence, with the end token unless the steps ran out first.
    """
    memory = model.encode(source)
    target = start[:, None]  # (batch, token)
    cache = KeyValueCache()
    written: list[list[int]] = [[] for _ in source]
    unfinished = torch.arange(len(source), device=source.device)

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
            unfinished, source, memory, target = (t[going] for t in (unfinished, source, memory, target))
            cache.keep(going)
    return written
