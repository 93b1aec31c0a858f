"""Any matrix of any head, as a table and as a CSV file."""

import streamlit as st

from .. import InputError, Trace, table, to_csv
from ..tables import MATRICES
from . import link, markup
from .attention import current_view
from .link import words


def show(trace: Trace) -> None:
    view, matrix = current_view(trace), link.choice("matrix", MATRICES)
    last = trace.heads(view.kind)[-1]
    kinds = {kind: words(f"kinds.{kind}") for kind in trace.kinds}
    matrices = {name: words(f"matrices.{name}") for name in MATRICES}

    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        st.selectbox(words("tables.matrix"), matrices, format_func=matrices.__getitem__, **link.bound("matrix", matrix))
        st.selectbox(words("tables.kind"), kinds, format_func=kinds.__getitem__, **link.bound("kind", view.kind))
        st.selectbox(words("tables.layer"), range(last.layer + 1), width=110, **link.bound("layer", view.layer))
        st.selectbox(words("tables.head"), range(last.head + 1), width=110, **link.bound("head", view.head))
    try:
        frame = table(view.of(trace), matrix)
    except InputError as error:
        st.html(markup.message(error.message(link.values()["lang"]), role="alert"))
        return
    controls.download_button(
        words("tables.download"),
        lambda: to_csv(frame),
        file_name=f"{view.kind}-layer{view.layer}-head{view.head}-{matrix}.csv",
        mime="text/csv",
        on_click="ignore",
        type="primary",
    )
    st.html(
        markup.note(
            words(
                "tables.shape",
                **{
                    "rows": len(frame),
                    "columns": len(frame.columns),
                    "down": words(f"tables.{frame.index.name}"),
                    "across": words(f"tables.{frame.columns.name}"),
                },
            )
        )
    )
    shown = frame.rename(columns=str).rename_axis(index=words(f"tables.{frame.index.name}"))
    st.dataframe(shown, height=min(455, 38 + 35 * len(frame)))
