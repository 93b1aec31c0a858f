"""A training run from text to a model folder, resumable after each epoch."""

import hashlib
import math
import pickle
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from tqdm import tqdm

from ..errors import InputError
from ..folder import Stored, write_folder
from ..model import Config
from ..text.cleaning import language_of, other
from ..text.vocabulary import Vocabulary, learn_vocabulary
from .back_translation import back_translate
from .evaluation import bleu_both_ways
from .examples import Example, batches, both_directions
from .glossary import glossary
from .learner import Learner
from .settings import Settings

Pairs = Sequence[tuple[str, str]]

CHECKPOINT = "checkpoint.pt"
WARM_UP = 300  # steps
WORD_REPEATS = 4


def train(
    pairs: Pairs,
    out: Path,
    settings: Settings,
    *,
    sentences: Sequence[str] = (),
    dev: Pairs = (),
    device: str | None = None,
) -> None:
    """Train on (Chinese, English) `pairs` and unpaired `sentences`, or go on from the checkpoint in `out`."""
    if (out / "config.json").exists():
        raise InputError("folder_taken", folder=out)
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("no_gpu")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("unwritable_folder", folder=out, cause=error.strerror) from error
    chinese, english = zip(*pairs, strict=True)
    vocabulary = learn_vocabulary(english, chinese, settings.vocabulary_size)
    words = both_directions(vocabulary, glossary(pairs), random.Random(settings.seed))
    unpaired = _unpaired(sentences, {*chinese, *english}, settings.seed)

    torch.manual_seed(settings.seed)
    hardware = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    learner = Learner(_config(settings, vocabulary), hardware)
    identity = hashlib.sha256(repr((asdict(settings), pairs, sentences)).encode()).hexdigest()
    done, longest = _resume(out / CHECKPOINT, identity, learner)

    for epoch in range(done, settings.epochs):
        # Seeding each epoch afresh makes a resumed run equal to an unbroken one.
        rng = random.Random(f"{settings.seed}/{epoch}")
        torch.manual_seed(rng.getrandbits(32))
        examples = both_directions(vocabulary, pairs, rng)
        if not examples:
            raise InputError("no_usable_pairs")
        # The last third polishes: single words come in, and only real text is a target.
        polishing = 3 * epoch >= 2 * settings.epochs
        if polishing:
            examples += words * WORD_REPEATS
        if epoch >= settings.plain_epochs:
            examples += _synthetic(learner, vocabulary, unpaired, epoch, settings, forward=not polishing)
        longest = max(longest, *(len(source) for source, _ in examples))
        loss = _epoch(learner, batches(examples, settings.batch_tokens, rng), epoch, settings)
        _save(out / CHECKPOINT, identity, learner, epoch + 1, longest)
        scores = bleu_both_ways(learner.averaged, vocabulary, dev) if dev else {}
        shown = "".join(f", dev BLEU {direction} {score:.1f}" for direction, score in scores.items())
        print(f"epoch {epoch + 1}: loss {loss:.3f}{shown}", flush=True)

    write_folder(out, Stored(learner.averaged, vocabulary, longest))
    (out / CHECKPOINT).unlink()


def _config(settings: Settings, vocabulary: Vocabulary) -> Config:
    width, layers = settings.width, settings.layers
    return Config(len(vocabulary), width, settings.heads, layers, layers, 4 * width, settings.dropout)


def _unpaired(sentences: Sequence[str], paired: set[str], seed: int) -> dict[str, list[str]]:
    by_language: dict[str, list[str]] = {"zh": [], "en": []}
    for sentence in random.Random(seed).sample(sentences, len(sentences)):
        if sentence not in paired:
            by_language[language_of(sentence)].append(sentence)
    return by_language


def _synthetic(
    learner: Learner,
    vocabulary: Vocabulary,
    unpaired: Mapping[str, list[str]],
    epoch: int,
    settings: Settings,
    *,
    forward: bool,
) -> list[Example]:
    """Each epoch takes the next slice of the unpaired text, and translates it with the latest model."""
    examples, turn = [], epoch - settings.plain_epochs
    for language, pool in unpaired.items():
        count = min(settings.back_translated, len(pool))
        texts = [pool[(turn * count + i) % len(pool)] for i in range(count)]
        plentiful = len(pool) > len(unpaired[other(language)])
        examples += back_translate(learner, vocabulary, texts, language, forward=forward and plentiful)
    return examples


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


def _save(path: Path, identity: str, learner: Learner, epochs: int, longest: int) -> None:
    partial = path.with_suffix(".partial")
    torch.save({"identity": identity, "epochs": epochs, "longest": longest, "learner": learner.state_dict()}, partial)
    partial.replace(path)  # a kill while writing leaves the last checkpoint whole


def _resume(path: Path, identity: str, learner: Learner) -> tuple[int, int]:
    """The epochs done and the longest source seen."""
    if not path.exists():
        return 0, 0
    try:
        saved = torch.load(path, map_location=learner.device, weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        raise InputError("damaged_checkpoint", path=path) from error
    if saved["identity"] != identity:
        raise InputError("other_run", path=path)
    learner.load_state_dict(saved["learner"])
    print(f"Resuming after epoch {saved['epochs']}.", flush=True)
    return saved["epochs"], saved["longest"]
