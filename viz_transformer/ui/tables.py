"""Any matrix of any head, as a table and as a CSV file."""

from typing import TYPE_CHECKING

import streamlit as st

from .. import head_scores, matrices, table, to_csv
from ..viewer import markup
from . import link, pickers
from .link import words
from .runs import Run

if TYPE_CHECKING:
    import pandas as pd

SCORES = "head_scores"
PLACE = ["kind", "layer", "head"]


def show(run: Run) -> None:
    trace = run.trace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        head = pickers.head(trace)
        names = {name: _title(name) for name in matrices(head)} | {SCORES: words("matrices.head_scores")}
        matrix = link.choice("matrix", tuple(names))
        st.selectbox(words("tables.matrix"), **link.labelled("matrix", matrix, names))
        if matrix == SCORES:
            repeats = run.repeats()
            scores = head_scores(trace, repeats)
            frame, shown = scores.set_index(PLACE), _worded(scores)
            name, about = matrix, words("tables.scores_note") + (" " + words("tables.probed") if repeats else "")
        else:
            frame, name = table(head, matrix), f"{head.kind}-layer{head.layer}-head{head.head}-{matrix}"
            down, across = (words(f"tables.{str(axis.name).split()[0]}") for axis in frame.axes)
            about = words("tables.shape", rows=len(frame), columns=frame.shape[1], down=down, across=across)
            shown = frame.iloc[pickers.rows(len(frame))].rename(columns=str).rename_axis(index=down)
        st.download_button(
            words("tables.download"),
            lambda: to_csv(frame),
            file_name=f"{name}{'-what-if' if trace.what_if else ''}.csv",
            mime="text/csv",
            on_click="ignore",
            type="primary",
        )
    st.html(markup.note(about))
    st.dataframe(shown, height=min(455, 38 + 35 * len(shown)), placeholder="")


def _worded(scores: pd.DataFrame) -> pd.DataFrame:
    """The download keeps the names that Python uses, and every digit."""
    shown = scores.drop(columns="what_if", errors="ignore").round(3)
    shown["kind"] = [words(f"short_kinds.{kind}") for kind in shown["kind"]]
    shown["label"] = [label and words(f"viewer.score_{label}") for label in shown["label"]]
    titles = {
        name: words(f"tables.{name}" if name in (*PLACE, "label") else f"viewer.score_{name}") for name in shown.columns
    }
    return shown.rename(columns=titles).set_index([titles[name] for name in PLACE])


def _title(matrix: str) -> str:
    match matrix.rstrip("0123456789").split("_"):
        case ["x" | "w" as part, role]:
            return words(f"matrices.{part}", role=role.upper())
        case [role, stage]:
            return f"{role.upper()} {words(f'viewer.made_{stage}')}"
        case name:
            return words(f"matrices.{name[0]}")
