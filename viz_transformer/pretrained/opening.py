"""Loading a Hugging Face folder without running anything that is in it."""

import json
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import torch
import transformers

from ..errors import InputError
from .hub import has_tokenizer
from .model import Pretrained

_LOCAL: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
_one_at_a_time = threading.Lock()  # loading changes settings of the whole process while it runs


def read_config(folder: Path, name: str) -> Any:
    """The configuration of a text model with attention that fits in memory."""
    with _opening(name):
        settings = json.loads((folder / "config.json").read_bytes())
        if settings.get("model_type") not in transformers.CONFIG_MAPPING:
            raise InputError("needs_own_code", name=name, type=settings.get("model_type"))
        if "quantization_config" in settings:
            raise InputError("quantised", name=name)
        # A configuration may name kernels to fetch from the Hub and run. Eager is the library's own code.
        config = transformers.AutoConfig.from_pretrained(
            folder, attn_implementation="eager", experts_implementation="eager", **_LOCAL
        )
        if not getattr(config.get_text_config(), "num_attention_heads", None):
            raise InputError("model_without_attention", name=name)
        with torch.device("meta"):
            shell = _family(config)[1].from_config(config, trust_remote_code=False)
    if shell.main_input_name != "input_ids":
        raise InputError("not_a_text_model", name=name)
    needed, free = 4 * shell.num_parameters(), psutil.virtual_memory().available
    if needed > 0.8 * free:
        raise InputError("model_too_large", name=name, needed=needed / 1e9, free=free / 1e9)
    return config


def open_folder(folder: Path, name: str) -> Pretrained:
    config = read_config(folder, name)
    if not has_tokenizer([path.name for path in folder.iterdir()]):
        raise InputError("no_tokenizer", name=name)
    family, loader = _family(config)
    with _opening(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
        module, report = loader.from_pretrained(
            folder, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True, **_LOCAL
        )
        # Transformers fills missing weights with random numbers, which must never be shown as the model's.
        missing = [key for key in report["missing_keys"] if "pooler" not in key]
        inner = {id(weight) for weight in module.base_model.parameters()}
        weights = dict(module.named_parameters(remove_duplicate=False))
        lacking = [key for key in missing if id(weights.get(key)) in inner or family == "encoder-decoder"]
        if lacking:
            raise InputError("missing_weights", name=name, count=len(lacking), example=min(lacking))
        module = module.base_model if missing else module  # what is missing is the output layer: go without
        model = Pretrained(module.eval().requires_grad_(False), tokenizer, family)
        model.try_out()
    return model


def _family(config: Any) -> tuple[str, Any]:
    kind = type(config)
    if config.is_encoder_decoder and kind in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
        return "encoder-decoder", transformers.AutoModelForSeq2SeqLM
    if kind in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False):
        return "encoder", transformers.AutoModelForMaskedLM
    if kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return "decoder", transformers.AutoModelForCausalLM
    return "encoder", transformers.AutoModel


@contextmanager
def _opening(name: str) -> Iterator[None]:
    """Quietly: what matters in the library's loading report is checked here, and becomes a message."""
    logging: Any = transformers.utils.logging
    _one_at_a_time.acquire()
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except pickle.UnpicklingError as error:
        raise InputError("unsafe_pickle", name=name) from error
    except Exception as error:  # any of hundreds of families may fail in its own way
        raise InputError("cannot_open", name=name, cause=" ".join(str(error).split())[:240]) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
        _one_at_a_time.release()
