"""The only place that watches a run. It knows attention by what it does, not by any class or name.

`following` sees each torch call. It keeps a `marks` entry for each tensor, with the `recipes` that lead
from a linear layer to q, k and v, and the `flows` that lead from q·kᵀ to the weights. `layers` turns what
it found into heads.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ..trace import Trace


def capture(
    module: Callable[..., Any],
    /,
    *inputs: Any,
    tokens: Sequence[str] | None = None,
    target_tokens: Sequence[str] | None = None,
    **kwargs: Any,
) -> Trace:
    """Run `module(*inputs, **kwargs)` once, in eval mode, and trace the first item of its batch.

    `tokens` labels the positions, and `target_tokens` those of an encoder-decoder's decoder.
    """
    from .any_module import capture_module  # imports torch

    return capture_module(module, inputs, kwargs, tokens, target_tokens)
