"""Does each token keep its own row when the heads are split and joined? Labels are sent down the same reshapes."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ...arithmetic import Array
from ...capture.arrays import frozen
from ...capture.examining import Start
from ...capture.origins import RecipeSource
from ...capture.recipes import Call, Linear, Operand
from ...capture.sites import Site
from ..pictures import SHOWN, label, numbered, pair
from ..report import Finding
from ..sight import FIRST_LABEL, Sight
from ..trial import Result, Trial, passed, places, unchecked

_RESHAPES = ("view", "reshape", "unflatten", "flatten", "view_as", "reshape_as")


def check(trial: Trial) -> Iterator[Result]:
    results: dict[Linear, Sight] = {s.examined.start: s for s in trial.run.sights if s.examined.start}
    for sight in trial.run.sights:
        splits = [_split(sight, operand) for operand in (sight.q, sight.k, sight.v)]
        wrong = [result for result in splits if isinstance(result, Finding)]
        yield from wrong[:1] or splits
        yield _join(sight, results)


def _split(sight: Sight, operand: Operand) -> Result:
    rows, projection = sight.rows_of(operand), sight.projection(operand)
    if rows is None or projection is None:
        return unchecked("split", "untraceable")
    if rows.shape[1] < 2:
        return unchecked("split", "too_short")
    rows = rows[:, (rows >= 0).all((0, 2))]  # without what a cache put there
    if not rows.size:
        return unchecked("split", "untraceable")
    firsts = rows[:, :, 0]
    torn = (rows != firsts[:, :, None]).any()
    if torn and isinstance(projection, Start):  # an input may have its channels first
        return unchecked("split", "untraceable")
    mixed = bool(torn or (np.diff(np.sort(firsts), axis=1) == 0).any())
    lead = tuple(projection.shape[:-1])
    if len(lead) == 2 and not mixed:  # a head must stay within one sentence
        mixed = all((place != place[:, :1]).any() for place in np.unravel_index(firsts % np.prod(lead), lead))
    if not mixed:
        return passed("split")

    length = firsts.shape[1]
    tokens = firsts // lead[1] if len(lead) == 2 and lead[0] == length != lead[1] else firsts % length
    heads = max(2, projection.shape[-1] // operand.tensor.size(-1)) if len(sight.lead) < 2 else sight.lead[-1]
    found = tokens[: min(heads, 4), :SHOWN]
    wanted = np.broadcast_to(np.arange(found.shape[1]), found.shape)
    picture = pair(label("split"), found, wanted, numbered("head", len(found)), look="tokens")
    details = {"tokens": _listed(found[0]), "wanted": _listed(wanted[0])}
    source = sight.source(operand)
    return Finding("split", places(_reshape(sight, source, last=False) if source else None), details, picture)


def _join(sight: Sight, results: dict[Linear, Sight]) -> Result:
    if sight.queries < 2:
        return unchecked("join", "too_short")
    source = RecipeSource(sight.examined.joined, ()) if sight.examined.joined else None
    moved = source.follow(lambda start: _result_labels(start, results.get(start))) if source else None
    if source is None or moved is None or moved.ndim < 2 or moved.min() < FIRST_LABEL:
        return unchecked("join", "untraceable")
    numbers = frozen(moved).astype(np.int32) - FIRST_LABEL
    if numbers.ndim == 3 and len(numbers) == sight.queries:  # the tokens may come first
        swapped = numbers.swapaxes(0, 1)
        numbers = swapped if len(swapped) != sight.queries or _in_order(swapped, sight.queries) else numbers
    sentences, tokens = np.divmod(numbers.reshape(-1, numbers.shape[-1]), sight.queries)
    d_v, width = sight.v.tensor.size(-1), tokens.shape[1]

    unmixed = (tokens == tokens[:, :1]).all() and (numbers.ndim != 3 or _in_order(numbers, sight.queries))
    channels_first = width <= sight.queries and (np.diff(tokens, axis=1) == 1).all()
    if channels_first or (unmixed and (sentences == sentences[:, :1]).all()):
        return passed("join")
    # A classifier may read a whole sentence as one row.
    flattened = len(tokens) % sight.queries or (numbers.ndim == 2 and len(np.unique(tokens[0])) == sight.queries)
    if flattened or width % d_v or (numbers.ndim == 3 and numbers.shape[1] != sight.queries):
        return unchecked("join", "untraceable")

    case, row, found = ("join_batch", "sentence", sentences[:: sight.queries]) if unmixed else ("join", "token", tokens)
    found = found[: min(sight.queries, SHOWN), :: d_v if (found[:, :d_v] == found[:, :1]).all() else 1][:, :4]
    wanted = np.broadcast_to(np.arange(len(found))[:, None], found.shape)
    picture = pair(label(case), found, wanted, numbered(row, len(found)), numbered("part", found.shape[1]), "tokens")
    first = int((found != wanted).any(1).argmax())
    details = {"row": first, "holds": _listed(found[first])}
    return Finding(case, places(_reshape(sight, source, last=True)), details, picture)


def _result_labels(start: Linear, sight: Sight | None) -> Tensor:
    """Each number of an attention's result is labelled with its sentence and query. Anything else is far lower."""
    if sight is None:
        return torch.zeros(start.shape, device=start.x.device)
    output = sight.examined.attention.output  # a view of the result, as (…, query, dim)
    labels = torch.arange(sight.queries)[:, None] + FIRST_LABEL
    # With one slot for each, what look like sentences may be the heads.
    if sight.grouping and output.shape[:-2].numel() == sight.slots > sight.grouping[1].max() + 1:
        labels = labels + sight.queries * torch.tensor(sight.grouping[1]).view(*output.shape[:-2], 1, 1)
    whole = torch.empty_strided(start.shape, start.x.stride(), device=start.x.device)
    whole.as_strided(output.shape, output.stride()).copy_(labels)
    return whole


def _in_order(numbers: Array, length: int) -> bool:
    """Whether (sentence, token, width) begins each row with its own token."""
    return numbers.shape[1] != length or bool((numbers[:, :, 0] % length == np.arange(length)).all())


def _reshape(sight: Sight, source: RecipeSource, *, last: bool) -> Site | None:
    """The reshape that first cuts a token's vector, or the one that first glues it."""
    calls = [step for step in source.line() if isinstance(step, Call) and step.name in _RESHAPES]
    resizing = [call for call in calls if call.shape[-1] != next(call.recipes()).shape[-1]] or calls
    return sight.sites.get(id(resizing[-1 if last else 0])) if resizing else sight.site


def _listed(numbers: Array) -> str:
    return ", ".join(map(str, numbers.tolist()))
