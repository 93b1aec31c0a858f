"""The Hugging Face cache, and downloads into it."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from tqdm import tqdm

from ..errors import InputError

PATIENCE = 8  # seconds without an answer
TOKENIZER_FILES = ("tokenizer.json", "vocab.*", "*.model", "*.spm")
_SMALL_FILES = (*TOKENIZER_FILES, "merges.txt", "*config.json", "*tokens*.json", "*.index.json")
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")

type Progress = Callable[[str, int, int], None]  # the file, its bytes so far, and its size or 0


def is_id(name: str) -> bool:
    try:
        validate_repo_id(name)
    except errors.HFValidationError:
        return False
    return True


def cached(name: str) -> Path | None:
    """The model's folder, if all of it is in the cache. Asks nothing of the network."""
    config = huggingface_hub.try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    present = {path.name for path in folder.iterdir()}
    weights = _weight_files(present, lambda index: folder / index)
    return folder if weights and present.issuperset(weights) and has_tokenizer(present) else None


def has_tokenizer(files: Collection[str]) -> bool:
    return any(fnmatch(file, pattern) for file in files for pattern in TOKENIZER_FILES)


def download(name: str, progress: Progress | None = None) -> Path:
    """Fetch the configuration, the tokenizer and one form of the weights, and never any code."""
    api = huggingface_hub.HfApi()

    def fetch(file: str) -> Path:
        bar = None if progress is None else _reporting(file, progress)
        return Path(str(api.hf_hub_download(name, file, etag_timeout=PATIENCE, tqdm_class=bar)))

    with _explaining(name, api.endpoint):
        listed = api.model_info(name, timeout=PATIENCE).siblings or []
        files = [entry.rfilename for entry in listed if "/" not in entry.rfilename]
        if "config.json" not in files or not set(files) & set(_WEIGHTS):
            raise InputError("no_weights", name=name)
        folder = fetch("config.json").parent

        from .opening import read_config  # imports transformers

        read_config(folder, name)  # refuses a model that could not be opened, before its weights are fetched
        if not has_tokenizer(files):
            raise InputError("no_tokenizer", name=name)
        small = [file for file in files if any(fnmatch(file, pattern) for pattern in _SMALL_FILES)]
        for file in [*small, *_weight_files(files, fetch)]:  # the weights last: `cached` goes by them
            fetch(file)
    return folder


def _weight_files(files: Collection[str], path_of: Callable[[str], Path]) -> list[str]:
    chosen = next((file for file in _WEIGHTS if file in files), None)
    if chosen and chosen.endswith(".json"):
        return sorted(set(json.loads(path_of(chosen).read_bytes())["weight_map"].values()))
    return [chosen] if chosen else []


def _reporting(file: str, progress: Progress) -> Any:
    class Bar(tqdm):  # type: ignore[type-arg]
        def display(self, *_: Any, **__: Any) -> bool:
            progress(file, int(self.n), int(self.total or 0))
            return False

    return Bar


@contextmanager
def _explaining(name: str, endpoint: str) -> Iterator[None]:
    try:
        try:
            yield
        except errors.LocalEntryNotFoundError as error:  # the library's word for any failed request
            raise error.__cause__ or error from None
    except errors.GatedRepoError as error:
        raise InputError("gated_model", name=name) from error
    except errors.RepositoryNotFoundError as error:
        raise InputError("no_such_id", name=name, endpoint=endpoint) from error
    except errors.HfHubHTTPError as error:
        raise InputError("hub_refused", name=name, endpoint=endpoint, status=error.response.status_code) from error
    except (httpx2.TransportError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise InputError("no_network", name=name, endpoint=endpoint) from error
    except OSError as error:  # such as a full disk
        raise InputError("download_failed", name=name, cause=error.strerror or str(error)[:200]) from error
