"""Taking the user's own training text, and showing what was read."""

from collections.abc import Callable, Sequence

import streamlit as st

from .. import InputError
from ..corpus import MAX_BYTES, Corpus, read_bytes
from ..lab.plan import LabRun
from ..lab.tasks import MOST_TEXTS
from ..viewer import markup
from . import access, link
from .link import words

MOST_PASTED = 2_000_000  # characters
SHOWN = 5  # rows


def of(run: LabRun) -> Callable[[], Corpus]:
    """The run's own text, which is read only if it is trained on again."""
    return lambda: run.corpus


def ask() -> Callable[[], Corpus] | None:
    limit = MAX_BYTES if access.is_owner() else access.VISITOR_BYTES
    left, right = st.columns(2)
    file = left.file_uploader(words("lab.file"), key="file", max_upload_size=limit // 1_000_000)
    most = min(limit // 3, MOST_PASTED)
    typed = right.text_area(words("lab.paste"), key="pasted", height=103, max_chars=most, disabled=bool(file))
    if not file and not typed.strip():
        return None
    origin = file.file_id if file else typed
    try:
        if st.session_state.get("corpus", [None])[0] != origin:  # read once, not on every click
            data, name = (file.getvalue(), file.name) if file else (typed.encode(errors="replace"), words("lab.pasted"))
            st.session_state.corpus = origin, read_bytes(data, name, limit)
    except InputError as error:
        link.show_error(error)
        return None
    corpus: Corpus = st.session_state.corpus[1]
    rows: Sequence[tuple[str, ...]] = corpus.pairs or [(sentence,) for sentence in corpus.sentences]
    about = words("lab.read_pairs" if corpus.pairs else "lab.read_sentences", count=len(rows))
    more = words("lab.sampled", count=MOST_TEXTS) if len(rows) > MOST_TEXTS else ""
    shown = rows if len(rows) <= SHOWN + 1 else [*rows[: SHOWN - 1], ("⋮",) * len(rows[0]), rows[-1]]
    table = "".join(f"<tr>{''.join(markup.tag('td', cell[:200]) for cell in row)}</tr>" for row in shown)
    st.html(f'{markup.heading(f"{about} {more}")}<table class="vt-read" data-testid="read">{table}</table>')
    return lambda: corpus
