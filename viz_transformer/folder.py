"""A model folder: config.json, model.safetensors, tokenizer.json and capitals.json."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from tokenizers import Tokenizer

from .errors import InputError
from .model import Config, Transformer
from .text.special import SPECIAL
from .text.vocabulary import Vocabulary

FORMAT_VERSION = 2
# task: whether its model has an encoder, and a decoder
_STACKS = {"masked": (True, False), "next": (False, True)} | dict.fromkeys(
    ("translate", "spans", "symbols"), (True, True)
)


@dataclass(frozen=True)
class Stored:
    """All that a model folder holds."""

    module: Transformer
    vocabulary: Vocabulary
    trained_tokens: int  # the longest sentence in training
    task: str


def write_folder(folder: Path, stored: Stored) -> None:
    """The weights go to disk in float16. config.json comes last, so half a folder is never a model."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {
        name: tensor.to("cpu", torch.float16).contiguous() for name, tensor in stored.module.state_dict().items()
    }
    (folder / "model.safetensors").write_bytes(safetensors.torch.save(weights))
    stored.vocabulary.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    config = {
        "format_version": FORMAT_VERSION,
        "task": stored.task,
        "trained_tokens": stored.trained_tokens,
        "model": asdict(stored.module.config),
    }
    (folder / "capitals.json").write_text(json.dumps(stored.vocabulary.capitals) + "\n", encoding="utf-8")
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


def read_folder(folder: Path) -> Stored:
    """The model, in float32 and ready for inference."""
    with _reading(folder / "config.json") as path:
        settings = json.loads(path.read_bytes())
        if settings["format_version"] > FORMAT_VERSION:
            raise InputError("newer_folder", folder=folder, found=settings["format_version"], known=FORMAT_VERSION)
        config, trained_tokens = Config(**settings["model"]), int(settings["trained_tokens"])
        task = "translate" if settings["format_version"] == 1 else settings["task"]
        if (bool(config.encoder_layers), bool(config.decoder_layers)) != _STACKS.get(task):
            raise ValueError(f"its layers do not suit the task {task!r}")
        with torch.device("meta"):  # shapes alone, so wrong sizes cost no memory
            module = Transformer(config)
    with _reading(folder / "model.safetensors") as path:
        weights = safetensors.torch.load(path.read_bytes())
        module.load_state_dict({name: _by_column(tensor) for name, tensor in weights.items()}, assign=True)
        if not all(weight.sum().isfinite() for weight in module.parameters()):
            raise ValueError("some weights are NaN or infinite")
    with _reading(folder / "capitals.json") as path:
        capitals = dict(json.loads(path.read_bytes()))
    with _reading(folder / "tokenizer.json") as path:
        vocabulary = Vocabulary(Tokenizer.from_buffer(path.read_bytes()), capitals)
        if len(vocabulary) != config.vocabulary_size or tuple(map(vocabulary.token, range(len(SPECIAL)))) != SPECIAL:
            raise ValueError("its tokens are not those of this model")
    return Stored(module.eval().requires_grad_(False), vocabulary, trained_tokens, task)


def _by_column(tensor: torch.Tensor) -> torch.Tensor:
    """The same matrix, laid out in memory as decoding reads it, which is about a quarter faster."""
    return tensor.float().t().contiguous().t()


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError("missing_file", folder=path.parent, file=path.name) from error
    except Exception as error:  # the three parsers share no narrower base class
        cause = f"{error} is missing" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
        raise InputError("damaged_folder", folder=path.parent, file=path.name, cause=cause) from error
