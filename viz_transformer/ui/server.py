"""Starting the server, and the files that it serves beside Streamlit's own."""

import gc
import hashlib
import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import plotly
import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ..paths import HOME
from ..viewer.assets import PLOTLY, STATIC

SCRIPT = Path(__file__).parent / "script.py"


def serve(port: int | None) -> None:
    """Run `streamlit run app.py`, which takes its settings from the folder beside that file."""
    from streamlit.web import cli

    cli.main(["run", str(HOME / "app.py"), *(["--server.port", str(port)] if port else [])], prog_name="streamlit")


@cache
def assets_url() -> str:
    """The address changes with the files, so browsers may keep them for ever."""
    digest = hashlib.sha256(b"".join([plotly.__version__.encode(), *map(Path.read_bytes, STATIC.values())]))
    return "/" + f"{st.get_option('server.baseUrlPath')}/viewer/{digest.hexdigest()[:12]}".strip("/")


def routes() -> list[Route]:
    served = STATIC | {PLOTLY.name: PLOTLY}

    async def asset(request: Request) -> Response:
        if (path := served.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        return FileResponse(path, headers={"Cache-Control": "public, max-age=31536000, immutable"})

    return [Route(assets_url() + "/{name}", asset)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Each long trace needs hundreds of fresh megabytes, which Linux hands out far faster in huge pages.
    if sys.platform == "linux":
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _warm_up() -> None:
    """Load the model while the browser loads the page."""
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        webbrowser.open(f"http://127.0.0.1:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}")
    from .presets import FIRST_VIEW
    from .runs import trace_of

    trace_of(FIRST_VIEW["model"], FIRST_VIEW["text"])
    gc.freeze()  # torch's objects live for ever, so the collector need not walk them again
