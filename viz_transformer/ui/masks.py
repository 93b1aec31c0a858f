"""The masks that this run used."""

import numpy as np
import streamlit as st

from ..figures.attention import mask_figure
from ..head import Head
from ..trace import Trace
from ..viewer import markup
from . import link
from .chart import chart
from .link import words
from .runs import Run

ACROSS = 3


def show(run: Run) -> None:
    trace = run.trace()
    groups = _distinct(trace)
    for first in range(0, len(groups), ACROSS):
        columns = st.columns(max(2, min(ACROSS, len(groups))), gap="medium")
        for column, heads in zip(columns, groups[first : first + ACROSS], strict=False):
            head, title = heads[0], words(f"kinds.{heads[0].kind}")
            if len(heads) < len(trace.layers(head.kind)):
                title += words("masks.layers", layers=", ".join(str(other.layer) for other in heads))
            with column:
                st.html(markup.heading(title) + markup.note(_summary(head)))
                chart(mask_figure(head, link.values()["lang"]), f"mask-{head.kind}-{head.layer}", height=440)
    st.html(markup.note(words("masks.legend")))


def _distinct(trace: Trace) -> list[list[Head]]:
    """A head of each layer, grouped by mask: some models narrow it in every other layer."""
    groups: dict[tuple[str, bytes], list[Head]] = {}
    for layer in trace.layers():
        head = max(layer, key=lambda head: head.visible.sum())  # a what-if may have closed some
        groups.setdefault((head.kind, head.visible.tobytes()), []).append(head)
    return list(groups.values())


def _summary(head: Head) -> str:
    visible = head.visible
    window = int(visible.sum(axis=1).max())
    shape = "other"
    if visible.all():
        shape = "open"
    elif np.array_equal(visible, np.tri(len(visible)) - np.tri(len(visible), k=-window)):
        shape = "causal" if window == len(visible) else "window"
    return words(f"masks.{shape}", hidden=int((~visible).sum()), total=visible.size, window=window)
