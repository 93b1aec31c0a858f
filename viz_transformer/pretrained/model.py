"""A Hugging Face model, as an engine."""

from typing import Any

import torch
from torch import Tensor

from ..limits import MAX_TOKENS
from ..running.model import Model
from ..running.parts import Inputs, Reading, batch_of
from .reader import Reader

WRITTEN_TOKENS = 64  # an encoder-decoder's output, unless `generate` says otherwise
_OPTIONS = {"encoder": ("pair",), "decoder": ("generate",), "encoder-decoder": ("target", "generate")}


class Pretrained(Model):
    def __init__(self, module: Any, tokenizer: Any, family: str) -> None:
        self.tokenizer = tokenizer
        positions = getattr(module.config.get_text_config(), "max_position_embeddings", None) or MAX_TOKENS
        limit = min(MAX_TOKENS, tokenizer.model_max_length, positions if positions > 0 else MAX_TOKENS)
        engine = _Engine(module, tokenizer, limit)
        options = _OPTIONS[family] if engine.output_weight is not None or family == "encoder" else ()
        super().__init__(engine, Reader(tokenizer, limit), family, options, limit)

    def try_out(self) -> None:
        """Fail on opening, not at the first sentence, if it cannot run or shows no attention."""
        self.trace("a", target="a" if "target" in self.options else None)


class _Engine:
    def __init__(self, module: Any, tokenizer: Any, limit: int) -> None:
        self.module, self._limit = module, limit
        self._pad_id = tokenizer.pad_token_id or tokenizer.eos_token_id
        self.output_weight: Tensor | None = getattr(module.get_output_embeddings(), "weight", None)
        ends = getattr(getattr(module, "generation_config", None), "eos_token_id", None)
        self.end_ids: Any = ends if isinstance(ends, list) else [ends]
        config = module.config.get_text_config()
        self.heads = int(getattr(config, "num_hidden_layers", 1) * config.num_attention_heads)

    def start_id(self, source: Reading) -> int:
        settings = self.module.generation_config
        return settings.bos_token_id if settings.decoder_start_token_id is None else settings.decoder_start_token_id

    def steps_for(self, source: Reading) -> int:
        return min(WRITTEN_TOKENS, self._limit)

    def logits(self, inputs: Inputs, copies: int = 1) -> Tensor:
        return self.module(**_arguments(inputs, copies)).logits

    def run_silently(self, inputs: Inputs) -> None:
        self.module.base_model(**_arguments(inputs, 1))

    def generate(self, inputs: Inputs, count: int) -> list[int]:
        """Plain greedy decoding, so that each token is the one that its row predicts."""
        ids = torch.tensor([inputs.source.ids if inputs.source else inputs.read])
        plain = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
        unbounded = {"max_length": None, "min_length": 0, "forced_eos_token_id": None}
        written = self.module.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=count,
            pad_token_id=self._pad_id,
            **plain,
            **unbounded,
        )
        return written[0, len(inputs.read) :].tolist()


def _arguments(inputs: Inputs, copies: int) -> dict[str, Any]:
    source, read = inputs
    lists = {"input_ids": source.ids if source else read}
    if source and read:
        lists["decoder_input_ids"] = read
    elif source and source.type_ids and any(source.type_ids):
        lists["token_type_ids"] = source.type_ids
    return {name: batch_of(ids, copies) for name, ids in lists.items()} | ({"use_cache": False} if read else {})
