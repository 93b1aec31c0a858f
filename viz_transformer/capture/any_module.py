"""`vt.capture`: one run of anyone's PyTorch code."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..tokens import Stream, Token
from ..trace import Trace
from .following import watch
from .layers import assemble


def capture_module(
    module: Callable[..., Any],
    inputs: Sequence[Any],
    kwargs: Mapping[str, Any],
    tokens: Sequence[str] | None,
    target_tokens: Sequence[str] | None,
) -> Trace:
    owner = getattr(module, "__self__", module)  # of a method such as model.encode
    with _in_eval_mode(owner), _uncompiled(), torch.no_grad(), watch() as attentions:
        module(*inputs, **kwargs)

    given = {
        side: _stream(labels)
        for side, labels in {"tokens": tokens, "decoder": target_tokens}.items()
        if labels is not None
    }
    if len(given) == 2:
        given["encoder"] = given.pop("tokens")
    first = next((x for x in (*inputs, *kwargs.values()) if isinstance(x, Tensor) and x.ndim > 1), None)
    streams, heads = assemble(attentions, given, batch=1 if first is None else len(first), copy=True)

    used = {stream.tokens for head in heads if head.head == 0 for stream in (head.queries, head.keys)}
    for stream in given.values():
        if stream.tokens not in used:
            lengths = ", ".join(str(n) for n in sorted({len(tokens) for tokens in used}))
            raise InputError("wrong_token_count", count=len(stream.tokens), lengths=lengths)
    return Trace(" ".join(map(str, () if tokens is None else tokens)), streams, heads)


def _stream(labels: Sequence[str]) -> Stream:
    return Stream(tuple(Token(str(label), str(label)) for label in labels))


def _uncompiled() -> AbstractContextManager[object]:
    """Nothing can be compiled unless the compiler is loaded, and loading it takes seconds."""
    return torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext()


@contextmanager
def _in_eval_mode(module: object) -> Iterator[None]:
    """Dropout would blot the maps, and batch norm would learn from the input."""
    training = [part for part in module.modules() if part.training] if isinstance(module, nn.Module) else []
    try:
        for part in training:
            part.training = False
        yield
    finally:
        for part in training:
            part.training = True
