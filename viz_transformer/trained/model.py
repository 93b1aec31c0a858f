"""The textbook `Transformer`, as an engine."""

from collections.abc import Collection

from torch import Tensor

from ..folder import Stored
from ..model import Transformer, greedy_decode
from ..running.model import Model
from ..running.parts import Inputs, Reading, batch_of
from ..text.special import BEGIN, END, START
from .reader import Reader

# task: the family, and what `trace` takes beside the text
_TASKS = {
    "translate": ("translator", ("target",)),
    "masked": ("encoder", ()),
    "next": ("decoder", ("generate",)),
    "spans": ("encoder-decoder", ("target",)),
    "symbols": ("encoder-decoder", ("target",)),
}


class Trained(Model):
    module: Transformer

    def __init__(self, stored: Stored) -> None:
        config = stored.module.config
        self.stored, self.vocabulary = stored, stored.vocabulary
        self.trained_tokens, self.causal = stored.trained_tokens, config.causal
        reader = Reader(stored.vocabulary, stored.task, config.max_tokens)
        super().__init__(_Engine(stored), reader, *_TASKS[stored.task], config.max_tokens)


class Translator(Trained):
    """Chinese ↔ English, the direction taken from the text."""

    output_kind = "translation"

    def translate(self, text: str) -> str:
        """The translation alone, with nothing watched."""
        script = self.script(text)
        return self.reader.write(script.answer, script.typed)


def ready(stored: Stored) -> Trained:
    return Translator(stored) if stored.task == "translate" else Trained(stored)


class _Engine:
    end_ids: Collection[int] = (END,)

    def __init__(self, stored: Stored) -> None:
        self.module, self._translates = stored.module, stored.task == "translate"
        self.output_weight: Tensor | None = self.module.embedding.weight
        config = self.module.config
        self.heads = config.heads * max(config.encoder_layers, config.decoder_layers)

    def start_id(self, source: Reading) -> int:
        return START[source.language] if self._translates else BEGIN

    def steps_for(self, source: Reading) -> int:
        return self.module.config.steps_for(len(source.ids))

    def logits(self, inputs: Inputs, copies: int = 1) -> Tensor:
        return self.module(*_tensors(inputs, copies))

    def run_silently(self, inputs: Inputs) -> None:
        self.module.states(*_tensors(inputs, 1))

    def generate(self, inputs: Inputs, count: int) -> list[int]:
        *source, read = _tensors(inputs, 1)
        return greedy_decode(self.module, source[0] if source else None, read, END, count)[0]


def _tensors(inputs: Inputs, copies: int) -> list[Tensor]:
    return [batch_of(ids, copies) for ids in (inputs.source and inputs.source.ids, inputs.read) if ids]
