"""Fetching a model. Only a click starts it; it then goes on in the background, whatever the page does."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from .. import InputError
from ..viewer import markup
from . import link
from .link import words
from .presets import OFFERS


@dataclass
class _Download:
    done: Future[Path] = field(init=False)
    progress: tuple[str, int, int] = ("", 0, 0)


_worker = ThreadPoolExecutor(1)
_downloads: dict[str, _Download] = {}


def offer(name: str) -> None:
    size = words("download.size", megabytes=OFFERS[name].megabytes) if name in OFFERS else ""
    st.html(markup.message(words("download.missing", name=name) + size, role="alert"))
    link.publish()
    place = st.empty()
    if name not in _downloads and place.button(words("download.start"), type="primary"):
        _start(name)
    if download := _downloads.get(name):
        while not download.done.done():
            _, got, total = download.progress
            text = words("download.progress", got=got / 1e6, total=total / 1e6) if total else words("download.asking")
            place.progress(min(got / total, 1.0) if total else 0.0, text)
            time.sleep(0.2)
        _downloads.pop(name, None)
        try:
            download.done.result()
        except InputError as error:
            with place.container():
                link.show_error(error)
                st.button(words("download.start"), type="primary", key="again", on_click=_start, args=(name,))
        else:
            st.rerun()


def _start(name: str) -> None:
    from ..pretrained import hub

    download = _Download()
    download.done = _worker.submit(hub.download, name, lambda *progress: setattr(download, "progress", progress))
    _downloads[name] = download
