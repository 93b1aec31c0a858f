"""What the page is shown of a model in training."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..capture import capture
from ..model import greedy_decode
from ..text.objectives import Example, Ids
from ..text.special import END, PAD
from ..text.spelling import PIECE
from ..training.batches import pad, tensors
from ..training.learner import token_losses
from .trainer import Step, Trainer

ROWS, WEIGHTS = 4, 3  # of the opened step's batch, and of its first matrix
WIDEST = 16  # tokens of the shown example


def opened_step(trainer: Trainer, take: Callable[[], Step]) -> tuple[Step, dict[str, Any]]:
    """Take one step, and note what went into it."""
    name, weight = next((n, w) for n, w in trainer.module.named_parameters() if n.endswith("query.weight"))
    before = weight[0, :WEIGHTS].tolist()
    step = take()
    state, (_, expected) = trainer.adam.state[weight], tensors(step.batch)
    losses = torch.zeros(expected.shape).masked_scatter(expected != PAD, step.losses)
    assert weight.grad is not None
    numbers = {"gradient": weight.grad, "m": state["exp_avg"], "v": state["exp_avg_sq"], "after": weight}
    return step, {
        **{side: [_labels(trainer, getattr(e, side)) for e in step.batch[:ROWS]] for side in Example._fields},
        "losses": losses[:ROWS].tolist(),
        "shape": list(expected.shape),
        "counted": len(step.losses),
        "total": step.losses.sum().item(),
        "norm": step.norm,
        "rate": step.rate,
        "weight": name,
        "adam": {"before": before} | {key: tensor[0, :WEIGHTS].tolist() for key, tensor in numbers.items()},
    }


@torch.inference_mode()
def tested(trainer: Trainer) -> dict[str, Any]:
    """The loss on unseen examples, and what the model writes by itself."""
    module, task = trainer.module, trainer.task
    scored = task.tests if task.name == "symbols" else []
    shown = task.shown if task.shown.source else task.shown._replace(read=task.shown.read[:WIDEST])
    *written, own = _written(trainer, [*scored, shown])
    right = [ours == example.expected for ours, example in zip(written, scored, strict=True)]
    inputs = [ids[:, :WIDEST] for ids in tensors([shown])[0]]
    return {
        "accuracy": sum(right) / len(right) if right else None,
        "test_loss": None if right else token_losses(module, task.tests).mean().item(),
        "source": _labels(trainer, shown.source[:WIDEST]),
        "read": _labels(trainer, shown.read[:WIDEST]),
        "expected": _labels(trainer, shown.expected[:WIDEST]),
        "given": _labels(trainer, shown.source or _prompt(shown)[1:]),
        "written": _labels(trainer, own),
        "heads": [[*head.place, head.weights.astype(float).round(3).tolist()] for head in capture(module, *inputs).heads()],
    }


def _written(trainer: Trainer, examples: Sequence[Example]) -> list[Ids]:
    source = pad([example.source for example in examples]) if examples[0].source else None
    steps = max(len(example.expected) for example in examples) + (0 if len(examples) > 1 else 6)
    return greedy_decode(trainer.module, source, pad(list(map(_prompt, examples))), END, steps)


def _prompt(example: Example) -> Ids:
    return example.read[: 1 if example.source else 3]


def _labels(trainer: Trainer, ids: Ids) -> list[str]:
    return [trainer.task.vocabulary.token(token).replace(PIECE, "…") for token in ids]
