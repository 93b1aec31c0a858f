"""Runs a model so that it, and the random numbers, are afterwards as they were."""

import copy
import pickle
import random
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from torch import nn

from .any_module import _in_eval_mode, _uncompiled


@contextmanager
def sheltered(module: object, seed: int = 0) -> Iterator[None]:
    """In eval mode and without gradients. Caches and counters that the run leaves on the model are taken back."""
    with _in_eval_mode(module), _uncompiled(), seeded(seed), torch.no_grad(), ExitStack() as parts:
        for part in module.modules() if isinstance(module, nn.Module) else ():
            parts.callback(_Snapshot(part).restore)
        with warnings.catch_warnings(action="ignore"):  # or the model's own would be repeated for each pass
            yield


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
    python_state, numpy_state = random.getstate(), np.random.get_state()
    with torch.random.fork_rng(gpus, device_type="cuda"):
        try:
            random.seed(seed)
            np.random.seed(seed)
            # Not torch.manual_seed, which would also seed a GPU that starts later.
            for generator in (torch.default_generator, *(torch.cuda.default_generators[gpu] for gpu in gpus)):
                generator.manual_seed(seed)
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


def random_state() -> tuple[object, ...]:
    gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
    torchs = [state.numpy().tobytes() for state in (torch.get_rng_state(), *gpus)]
    return torchs, random.getstate(), pickle.dumps(np.random.get_state())


class _Snapshot:
    def __init__(self, part: nn.Module) -> None:
        self._part, self._form = part, _form(part)
        self._attributes = dict(vars(part))
        own = [value for name, value in self._attributes.items() if name not in _TORCHS]
        self._contents = [(box, copy.copy(box)) for box in (part._buffers, *own) if isinstance(box, list | dict)]
        # An embedding with max_norm rewrites its own rows.
        rewritten = part._parameters.values() if getattr(part, "max_norm", None) else ()
        tensors = [x for x in (*part._buffers.values(), *own, *rewritten) if isinstance(x, torch.Tensor)]
        self._values = [(x, x.detach().clone()) for x in tensors if not nn.parameter.is_lazy(x) and not x.is_meta]

    def restore(self) -> None:
        if _form(self._part) != self._form:
            return  # a lazy layer has made its weights, as it would on any first call
        vars(self._part).update(self._attributes)
        for name in vars(self._part).keys() - self._attributes.keys():
            del vars(self._part)[name]
        for box, contents in self._contents:
            box.clear()
            box.extend(contents) if isinstance(box, list) else box.update(contents)
        for tensor, value in self._values:
            if tensor.layout == torch.strided and not tensor.equal(value) and not value.isnan().any():
                tensor.data = value if tensor.shape != value.shape else tensor.data.copy_(value)


_TORCHS = frozenset(vars(nn.Module()))


def _form(part: nn.Module) -> tuple[object, ...]:
    return len(part._modules), *map(type, part._parameters.values())
