"""A training run from text to a model folder, resumable after each epoch."""

import hashlib
import math
import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from tqdm import tqdm

from ..errors import InputError
from ..folder import Stored, write_folder
from ..model import Config
from ..text.objectives import Example
from .batches import batches
from .checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from .language import CONTEXT, Language
from .learner import Learner
from .recipes import Recipe
from .settings import Settings
from .translation import Pairs, Translation

WARM_UP = 300  # steps


def train(
    pairs: Pairs,
    out: Path,
    recipe: Recipe,
    *,
    sentences: Sequence[str] = (),
    dev: Pairs = (),
    device: str | None = None,
    start: Stored | None = None,
) -> None:
    """Train on (Chinese, English) `pairs` and unpaired `sentences`, or go on from the checkpoint in `out`.

    A language model may `start` from another's weights and vocabulary.
    """
    if (out / "config.json").exists():
        raise InputError("folder_taken", folder=out)
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("no_gpu")
    settings = recipe.settings
    config_for(recipe, 1)  # sizes that do not fit are refused before the slow part
    if start and (recipe.task == "translate" or start.module.config != config_for(recipe, len(start.vocabulary))):
        raise InputError("other_design")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("unwritable_folder", folder=out, cause=error.strerror) from error
    study: Translation | Language
    if recipe.task == "translate":
        study = Translation(pairs, sentences, dev, settings)
    else:
        study = Language([*sentences, *_sides(pairs)], _sides(dev), recipe, start.vocabulary if start else None)

    torch.manual_seed(settings.seed)
    hardware = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    learner = Learner(config_for(recipe, len(study.vocabulary)), hardware, study.smoothing)
    described: tuple[object, ...] = (asdict(settings), pairs, sentences)
    if recipe.task != "translate":
        described += (recipe, start and start.module.embedding.weight[0].tolist())
    if start:
        learner.module.load_state_dict(start.module.state_dict())
    identity = hashlib.sha256(repr(described).encode()).hexdigest()
    done, longest = _resume(out / CHECKPOINT, identity, learner)

    for epoch in range(done, settings.epochs):
        # Seeding each epoch afresh makes a resumed run equal to an unbroken one.
        rng = random.Random(f"{settings.seed}/{epoch}")
        torch.manual_seed(rng.getrandbits(32))
        examples = study.examples(epoch, rng, learner)
        longest = max(longest, *(len(example.source or example.read) for example in examples))
        loss = _epoch(learner, batches(examples, settings.batch_tokens, rng), epoch, settings)
        progress = {"identity": identity, "epochs": epoch + 1, "longest": longest}
        write_checkpoint(out / CHECKPOINT, progress | {"learner": learner.state_dict()})
        shown = "".join(f", dev {name} {score:.3g}" for name, score in study.scores(learner).items())
        print(f"epoch {epoch + 1}: loss {loss:.3f}{shown}", flush=True)

    write_folder(out, Stored(learner.averaged, study.vocabulary, longest, recipe.task))
    (out / CHECKPOINT).unlink()


def config_for(recipe: Recipe, vocabulary_size: int) -> Config:
    settings = recipe.settings
    sizes = {
        "width": settings.width,
        "heads": settings.heads,
        "encoder_layers": 0 if recipe.task == "next" else settings.layers,
        "decoder_layers": 0 if recipe.task == "masked" else settings.layers,
        "feed_forward_width": 4 * settings.width,
        "dropout": settings.dropout,
        # A learned table has no rows past those that training fills.
        "max_tokens": {"learned": CONTEXT, "rotary": 4 * CONTEXT}.get(recipe.design.get("positions", ""), 256),
    }
    try:
        return Config(vocabulary_size, **{**sizes, **recipe.design})
    except ValueError as error:
        raise InputError("unfit_sizes", cause=error) from error


def _sides(pairs: Pairs) -> list[str]:
    return [text for pair in pairs for text in pair]


def _epoch(learner: Learner, groups: Sequence[Sequence[Example]], epoch: int, settings: Settings) -> float:
    total = 0.0
    with tqdm(groups, desc=f"epoch {epoch + 1}/{settings.epochs}", unit="batch", leave=False) as bar:
        for step, batch in enumerate(bar):
            progress = (epoch + step / len(groups)) / settings.epochs
            # The full rate for the first half of the run, then down to zero.
            total += learner.step(batch, settings.learning_rate * min(1, 2 * (1 - progress)), WARM_UP)
            if not math.isfinite(total):
                raise InputError("diverged", epoch=epoch + 1)
            bar.set_postfix_str(f"loss {total / (step + 1):.3f}", refresh=False)
    return total / len(groups)


def _resume(path: Path, identity: str, learner: Learner) -> tuple[int, int]:
    """The epochs done and the longest input seen."""
    if not path.exists():
        return 0, 0
    saved = read_checkpoint(path, learner.device)
    if saved["identity"] != identity:
        raise InputError("other_run", path=path)
    learner.load_state_dict(saved["learner"])
    print(f"Resuming after epoch {saved['epochs']}.", flush=True)
    return saved["epochs"], saved["longest"]
