"""Are the keys of padding hidden, and only those?"""

from collections.abc import Iterator, Mapping

import numpy as np
from torch import Tensor

from ...arithmetic import Array
from ...capture.arrays import frozen
from ...capture.sites import Site
from ..patterns import shape_of
from ..pictures import weights_pair
from ..report import Finding, Note
from ..sight import Sight
from ..subject import Run
from ..trial import Result, Trial, passed, places, unchecked

type Padding = Mapping[int, Array]  # for each side, (sentence, token)


def check(trial: Trial) -> Iterator[Result]:
    run, pad_id = trial.run, trial.pad_id
    sides = [side for side in trial.readers if _holds_ids(trial, side)]
    if pad_id is None or not sides:
        yield unchecked("padding", "no_pad_id" if sides else "no_ids")
        return

    padding = _padding_in(trial, run.inputs, sides)
    lacking = [side for side in sides if not padding[side].any() and run.inputs[side].numel() > 2]
    if lacking and _makes_own_masks(trial):
        padded = {side: _padded(trial, side, slice(-max(1, padding[side].shape[1] // 3), None)) for side in lacking}
        if other := trial.experiment(padded):
            run, padding = other, _padding_in(trial, other.inputs, sides)
    results = list(_judged(trial, run, padding))
    blanked = [result for result in results if isinstance(result, Finding) and result.case == "padding_rows_causal"]
    if blanked and not _rows_alone(trial):
        results = [passed("padding", pad_id=pad_id) if result in blanked else result for result in results]

    # Under a causal mask nothing sees padding at the end. Whoever states a pad id for a lone decoder
    # wants it hidden wherever it stands.
    lone = len(sides) == 1 and trial.expect.pad_id is not None and trial.is_one_way(sides[0])
    if lone and not any(isinstance(r, Finding) and r.case != "padding_rows_causal" for r in results):
        results = _with_padding_inside(trial, run, sides[0], padding[sides[0]]) or results
    yield from results or [unchecked("padding", "no_padding", pad_id=pad_id)]


def _holds_ids(trial: Trial, side: int) -> bool:
    given = trial.run.inputs[side]
    return not given.is_floating_point() and given.ndim <= 2 and trial.token_axis(side) is not None


def _by_sentence(trial: Trial, side: int, ids: Tensor) -> Tensor:
    return ids[None] if ids.ndim == 1 else ids.movedim(trial.token_axis(side) or 0, 1)


def _padding_in(trial: Trial, inputs: Mapping[int, Tensor], sides: list[int]) -> Padding:
    padding = {side: frozen(_by_sentence(trial, side, inputs[side])) == trial.pad_id for side in sides}
    if len(sides) > 1 and trial.decoder in padding:  # a decoder may start with the pad id, as T5's does
        padding[trial.decoder] = np.minimum.accumulate(padding[trial.decoder][:, ::-1], axis=1)[:, ::-1]
    return padding


def _makes_own_masks(trial: Trial) -> bool:
    """If masks or lengths are arguments, or could be, then padding that is put in here would not be in them."""
    subject = trial.subject
    if not subject or trial.own_pad_id == trial.pad_id:
        return True
    others = [leaf for number, leaf in enumerate(subject.leaves) if number not in trial.readers]
    if any(leaf is None or (isinstance(leaf, Tensor | int) and not isinstance(leaf, bool)) for leaf in others):
        return False
    bound = subject.signature
    left_out = [p for p in bound.signature.parameters.values() if p.name not in bound.arguments] if bound else []
    return not any(parameter.default is None for parameter in left_out)


def _padded(trial: Trial, side: int, where: slice) -> Tensor:
    ids = trial.run.inputs[side].clone()
    sentences = _by_sentence(trial, side, ids)
    longest = sentences.ne(trial.pad_id or 0).sum(1)
    sentences[-1 if longest[-1] == longest.max() else longest.argmax(), where] = trial.pad_id or 0
    return ids


def _rows_alone(trial: Trial) -> bool:
    """At the end of a causal sentence, hiding rows looks the same as hiding rows and columns. Inside, it does not."""
    side = trial.decoder
    if side is None or side not in trial.readers or not _makes_own_masks(trial):
        return False
    other = trial.experiment({side: _padded(trial, side, slice(1, 2))})
    return bool(other and trial.twin(trial.readers[side], other).meant[:, 2:3, 1].all())


def _with_padding_inside(trial: Trial, run: Run, side: int, padding: Array) -> list[Result]:
    first = trial.twin(trial.readers[side], run)
    sentences = first.sentences(len(padding))
    if sentences is None or not padding.any():
        return []
    last_rows = first.meant[:, -1]
    if last_rows.any(-1).all() and not (last_rows & padding[sentences]).any():
        return []  # even the last query cannot see it
    if _makes_own_masks(trial) and (other := trial.experiment({side: _padded(trial, side, slice(1, 2))})):
        return list(_judged(trial, other, _padding_in(trial, other.inputs, [side])))
    return []


def _judged(trial: Trial, run: Run, padding: Padding) -> Iterator[Result]:
    for sight in run.sights:
        query_side, key_side = run.side(sight.q.roots), run.side(sight.k.roots)
        if key_side is None or key_side not in padding or padding[key_side].shape[1] != sight.keys:
            continue
        if (sentences := sight.sentences(len(padding[key_side]))) is None:
            continue
        keys = padding[key_side][sentences]
        queries = np.zeros((sight.slots, sight.queries), bool)
        own = None if query_side is None else padding.get(query_side)
        if own is not None and own.shape == (len(padding[key_side]), sight.queries):
            queries = own[sentences]
        if (keys.any(1) & ~keys.all(1)).any() and (result := _verdict(trial, sight, queries, keys)):
            yield result


def _verdict(trial: Trial, sight: Sight, queries: Array, keys: Array) -> Finding | Note | None:
    meant = sight.meant
    mixed = keys.any(1) & ~keys.all(1)
    seen = (meant & ~queries[:, :, None] & keys[:, None, :]).any((1, 2)) & mixed
    blind = ~np.any(meant, axis=-1)
    if not (meant.any(1) & ~keys)[mixed].any() and meant.any():
        case, slot = "padding_inverted", int(mixed.argmax())
    elif _is_explained(trial, sight):
        return unchecked("padding", "other_fault")
    elif seen.any():
        slot = int(seen.argmax())
        own = keys if sight.square else queries
        case = "padding_rows" if own[slot].any() and blind[slot][own[slot]].all() else "padding_visible"
    elif sight.square and (blind & keys)[:, -1].any() and not np.triu(meant, 1).any():
        case, slot = "padding_rows_causal", int((blind & keys)[:, -1].argmax())
    elif sight.failures:  # the mask marks the right keys, and hides none
        return unchecked("padding", "other_fault")
    else:
        return passed("padding", pad_id=trial.pad_id)
    return _finding(case, trial, sight, slot, keys[slot])


def _is_explained(trial: Trial, sight: Sight) -> bool:
    """Whether padding would be seen here for a reason that has been given."""
    # After an encoder, a decoder may leave its padding to the causal mask. A mask of both may be inverted whole.
    shape = shape_of(sight.meant)[0] if sight.square else "open"
    whole = shape == "causal_inverted" and sight.meant[:, -1, -1].any() and not sight.meant[:, 0, 0].any()
    misshapen = whole or (shape in ("causal_inverted", "sees_next") and len(trial.readers) > 1)
    crossed = trial.has("cross_swapped") and all(sight.number != first.number for first in trial.readers.values())
    return misshapen or crossed or trial.has("mask_unused", "padding_inverted", "all_hidden")


def blind(trial: Trial) -> Iterator[Finding]:
    """Two mistakes show in the mask itself, with no need to know which tokens are padding."""
    for sight in trial.run.sights:
        meant = sight.meant
        if meant.all() or sight.keys < 2:
            continue
        rows, columns = np.any(meant, axis=2), np.any(meant, axis=1)
        if (empty := ~rows.any(1)).any() and not _may_be_all_padding(trial, sight):
            slot = int(np.where(columns.all(1), 0, columns.sum(1)).argmax()) if columns.any() else int(empty.argmax())
            yield _finding("padding_inverted" if columns.any() else "all_hidden", trial, sight, slot, columns[slot])
            continue
        whole_rows = (meant == rows[:, :, None]).all((1, 2)) & ~rows.all(1) & rows.any(1)
        if whole_rows.any() and sight.square and (trial.pad_id is None or not trial.run.is_cross(sight)):
            slot = int(whole_rows.argmax())
            yield _finding("padding_rows", trial, sight, slot, ~rows[slot])
        elif (slot := _only_one_id_visible(trial, sight, columns)) >= 0:
            yield _finding("padding_inverted", trial, sight, slot, columns[slot])
        elif not columns[:, 0].any() and columns[:, -1].all() and _ids_of(trial, sight) is None:
            yield _finding("padding_first", trial, sight, 0, columns[0])


def _ids_of(trial: Trial, sight: Sight) -> Array | None:
    """(slot, key)"""
    side = trial.run.side(sight.k.roots)
    if side is None or not _holds_ids(trial, side):
        return None
    ids = frozen(_by_sentence(trial, side, trial.run.inputs[side]))
    sentences = sight.sentences(len(ids))
    return ids[sentences] if sentences is not None and ids.shape[1] == sight.keys else None


def _may_be_all_padding(trial: Trial, sight: Sight) -> bool:
    ids, empty = _ids_of(trial, sight), ~sight.meant.any((1, 2))
    return ids is not None and bool((ids[empty] == ids[empty][:, :1]).all())


def _only_one_id_visible(trial: Trial, sight: Sight, columns: Array) -> int:
    """A slot in which the visible keys end the sentence and all hold one id that is nowhere else, or -1."""
    if columns[:, 0].any() or (ids := _ids_of(trial, sight)) is None or (columns.sum(1).max() < 2 and ids[0, -1]):
        return -1
    return int(columns.sum(1).argmax()) if ((ids == ids[0, -1]) == columns).all() else -1


def _finding(case: str, trial: Trial, sight: Sight, slot: int, padding: Array) -> Finding:
    causal = sight.square and not trial.run.is_cross(sight) and not np.triu(sight.meant, 1).any() and sight.meant.any()
    wanted = (np.tri(sight.keys, dtype=bool) if causal else np.ones(sight.meant.shape[1:], bool)) & ~padding
    on_padding = np.nan_to_num(sight.weights(slot))[:, padding].sum(1)
    share = float((on_padding[~padding] if sight.square and not padding.all() else on_padding).max())
    picture = weights_pair(sight, slot, wanted, padding=padding if padding.any() else None)
    details = {"share": share, "pads": int(padding.sum()), "keys": sight.keys}
    return Finding(case, places(_site(case, sight)), details, picture)


def _site(case: str, sight: Sight) -> Site | None:
    """Of the mask that takes out whole rows or columns, if there is one."""
    for masking in sight.maskings:
        if case != "padding_visible" and masking.cells.all(2 if "rows" in case else 1).any():
            return masking.edit.site
    return sight.site
