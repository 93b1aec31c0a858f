"""Inputs for a model that nobody has called. Parameter names only put the guesses in order; running them decides."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from ..capture.scripts import Arguments
from ..capture.sites import users_signature
from .patterns import shape_of
from .subject import Run, Subject

BATCH = 2
MOST_TRIES = 24
_TARGET = re.compile(r"tgt|trg|target|dec|causal|look|subseq|future|self|^y$")
_SOURCE = re.compile(r"src|source|enc|mem|context|cross|pad|^(k|v|key|keys|value|values|kv)$", re.IGNORECASE)
_VECTORS = re.compile(r"mem|out|hidden|state|context|emb|^(q|k|v|quer\w+|keys?|values?)$", re.IGNORECASE)
_LENGTHS = ((7, 5), (7, 7), (4, 4))  # of the source and the target. Some models take only short ones


@dataclass(frozen=True)
class Guess:
    vectors: tuple[bool, ...]  # for each parameter that takes tokens: vectors, or else ids
    lengths: tuple[int, int]
    tokens_first: bool = False
    # How the causal mask is given: its axes before (query, key), and "shows", "hides" or "adds". None for no mask.
    mask: tuple[int, str] | None = None


class Guesser:
    def __init__(self, module: nn.Module) -> None:
        self.module = module
        parameters = users_signature(module.forward).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self.masks = [p for p in named if "mask" in p.name]
        self.required = [p.name for p in named if p.default is p.empty]
        self.tokens = [name for name in self.required if "mask" not in name and "len" not in name]
        self.starred = not self.tokens and any(p.kind is p.VAR_POSITIONAL for p in parameters)
        self.tokens += ["*"] * self.starred
        table = [part.num_embeddings for part in module.modules() if isinstance(part, nn.Embedding)]
        self.vocabulary = min((size for size in table if size > 3), default=0)

    def calls(self) -> list[Arguments]:
        """One call without the causal mask and one with it, as far as they run. If none does, the nearest miss."""
        tried: list[tuple[Guess, Run]] = []
        for guess in itertools.islice(self._guesses(), MOST_TRIES):
            tried.append((guess, run := self._run(guess)))
            if not run.error and not any(sight.keys == BATCH for sight in run.sights):
                break
        guess, run = max(tried, key=lambda pair: _progress(pair[1]))
        masked = self._with_mask(guess) if self._causal_parameter() and not run.error and not guess.mask else None
        if guess.mask and not run.error:
            guess = self._with_mask(guess) or guess
        # A model that runs only on two sentences of one length has a slip, and its crash should be shown.
        first, failure = tried[0]
        uneven = replace(first, lengths=guess.lengths) == guess != first and failure.error and failure.sights
        return [
            self._arguments(each)
            for each in (guess, masked, first if uneven and guess.lengths[0] > 4 else None)
            if each
        ]

    def _guesses(self) -> Iterator[Guess]:
        likely = tuple(not self.vocabulary or bool(_VECTORS.search(name)) for name in self.tokens)
        kinds = dict.fromkeys(
            [likely, *(itertools.product((False, True), repeat=len(likely)) if self.vocabulary else ())]
        )
        needs_mask = any(p.name in self.required for p in self.masks)
        for vectors, lengths, first in itertools.product(kinds, _LENGTHS, (False, True)):
            for mask in (None, *([(2, "shows"), (1, "shows"), (0, "shows")] if needs_mask and not first else ())):
                yield Guess(vectors, lengths, first, mask)

    def _with_mask(self, guess: Guess) -> Guess | None:
        """Whether True shows or hides is the author's choice, so take the form under which the mask works."""
        fallback = None
        for axes in (0, 1, 2):
            for form in ("shows", "hides", "adds"):
                run = self._run(masked := replace(guess, mask=(axes, form)))
                if run.error:
                    continue
                shapes = [shape_of(sight.meant)[0] for sight in run.sights if sight.square]
                if "causal_inverted" not in shapes and all(sight.meant.any(-1).all() for sight in run.sights):
                    if "causal" in shapes and not any(sight.failures for sight in run.sights):
                        return masked
                    fallback = fallback or masked
            if fallback:
                break
        return fallback

    def _causal_parameter(self) -> str | None:
        names = [p.name for p in self.masks if "pad" not in p.name and not _SOURCE.search(p.name.removeprefix("dec"))]
        return next((name for name in names if _TARGET.search(name)), names[-1] if names else None)

    def _run(self, guess: Guess) -> Run:
        return Subject(self.module, self._arguments(guess)).run()

    def _arguments(self, guess: Guess) -> Arguments:
        generator = torch.Generator().manual_seed(0)
        lengths = dict(zip(self.tokens, self._lengths(guess), strict=True))
        given: dict[str, Any] = dict.fromkeys(self.required)
        for (name, length), vectors in zip(lengths.items(), guess.vectors, strict=True):
            shape = (length, BATCH) if guess.tokens_first else (BATCH, length)
            if vectors:
                given[name] = torch.randn(*shape, self._width(), generator=generator)
            else:  # clear of the low ids, which are often padding
                given[name] = torch.randint(min(4, self.vocabulary - 2), self.vocabulary, shape, generator=generator)
        if len(self.tokens) == 3 and all(guess.vectors):  # q, k and v of a self-attention
            given |= dict.fromkeys(self.tokens, given[self.tokens[0]])
        if guess.mask:
            causal, size = self._causal_parameter(), min(lengths.values(), default=0)
            for name in (p.name for p in self.masks if p.name == causal or p.name in self.required):
                visible = torch.ones(size, size).tril() if name == causal else torch.ones(1, max(lengths.values()))
                given[name] = _mask(visible.bool(), *guess.mask) if name == causal or self._needs(name, guess) else None
        return ((given.pop("*"),) if self.starred else ()), given

    def _needs(self, name: str, guess: Guess) -> bool:
        """A mask for the source, with nothing to hide, is made only in a form that has a batch axis."""
        return name in self.required and guess.mask is not None and guess.mask[0] > 0

    def _lengths(self, guess: Guess) -> Sequence[int]:
        source, target = guess.lengths
        if len(self.tokens) != 2:
            return [source] * len(self.tokens)
        first, second = self.tokens
        return (target, source) if _TARGET.search(first) or _SOURCE.search(second) else (source, target)

    def _width(self) -> int:
        for part in self.module.modules():
            for attribute in ("embedding_dim", "embed_dim", "in_features"):
                if type(part).__module__.startswith("torch.") and getattr(part, attribute, None):
                    return getattr(part, attribute)
        return 16


def _mask(visible: Tensor, axes: int, form: str) -> Tensor:
    mask = {"shows": visible, "hides": ~visible, "adds": visible.float().log()}[form]
    return mask.expand(*(BATCH, 1)[:axes], *mask.shape).clone()


def _progress(run: Run) -> tuple[bool, bool, int, int]:
    short = any(sight.keys == BATCH for sight in run.sights)
    return not run.error, not short, len(run.sights), len(run.examiner.parameters)


def described(subject: Subject) -> str:
    """A call's inputs, as `src (2, 7), tgt (2, 5)`."""
    shapes = [f"{subject.name(number)} {tuple(tensor.shape)}" for number, tensor in subject.inputs.items()]
    return ", ".join(shapes or [type(leaf).__name__ for leaf in subject.leaves[:4]]) or "()"
