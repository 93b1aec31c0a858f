"""Any matrix of any head, as a table and as a CSV file."""

import streamlit as st

from .. import Trace, matrices, table, to_csv
from ..viewer import markup
from . import link, pickers
from .link import words


def show(trace: Trace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        head = pickers.head(trace)
        names = {name: _title(name) for name in matrices(head)}
        matrix = link.choice("matrix", tuple(names))
        st.selectbox(words("tables.matrix"), **link.labelled("matrix", matrix, names))
        frame = table(head, matrix)
        rows = pickers.rows(len(frame))
        st.download_button(
            words("tables.download"),
            lambda: to_csv(frame),
            file_name=f"{head.kind}-layer{head.layer}-head{head.head}-{matrix}.csv",
            mime="text/csv",
            on_click="ignore",
            type="primary",
        )
    down, across = (words(f"tables.{axis.name}") for axis in frame.axes)
    st.html(markup.note(words("tables.shape", rows=len(frame), columns=frame.shape[1], down=down, across=across)))
    shown = frame.iloc[rows].rename(columns=str).rename_axis(index=down)
    st.dataframe(shown, height=min(455, 38 + 35 * len(shown)))


def _title(matrix: str) -> str:
    match matrix.rstrip("0123456789").split("_"):
        case ["x" | "w" as part, role]:
            return words(f"matrices.{part}", role=role.upper())
        case [role, stage]:
            return f"{role.upper()} {words(f'viewer.made_{stage}')}"
        case name:
            return words(f"matrices.{name[0]}")
