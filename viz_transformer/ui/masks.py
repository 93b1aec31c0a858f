"""The masks that this run used."""

import numpy as np
import streamlit as st

from ..figures.attention import mask_figure
from ..trace import Head, Trace
from . import link, markup
from .chart import chart
from .link import words


def show(trace: Trace) -> None:
    for column, kind in zip(st.columns(len(trace.kinds), gap="medium"), trace.kinds, strict=True):
        head = trace.heads(kind)[0]
        with column:
            st.html(markup.heading(words(f"kinds.{kind}")) + markup.note(_summary(head)))
            chart(mask_figure(head, link.values()["lang"]), f"mask-{kind}", height=440)
    st.html(markup.note(words("masks.legend")))


def _summary(head: Head) -> str:
    visible = head.visible
    shape = "open" if visible.all() else "causal" if np.array_equal(visible, np.tri(*visible.shape)) else "other"
    return words(f"masks.{shape}", hidden=int((~visible).sum()), total=visible.size)
