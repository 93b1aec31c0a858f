"""Starting the server, and the files that it serves beside Streamlit's own."""

import gc
import hashlib
import os
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

import plotly
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from ..viewer.assets import PLOTLY, STATIC
from . import access, sharing

SCRIPT = Path(__file__).parent / "script.py"
IDLE = 3  # seconds, by when the first page has been drawn


def serve(launcher: Path, settings: Mapping[str, str]) -> None:
    """Run `streamlit run app.py`, which takes its other settings from the folder beside that file."""
    from streamlit.web import cli

    cli.main(["run", str(launcher), *(f"--{name}={value}" for name, value in settings.items())], prog_name="streamlit")


def middleware() -> list[Middleware]:
    return [Middleware(access.Doorkeeper)]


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
    from ..lab.jobs import pause_all

    pause_all()


def _warm_up() -> None:
    """Load the model while the browser loads the page."""
    if sharing.is_shared():
        sharing.announce()
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        webbrowser.open(sharing.url_at("127.0.0.1"))
    from .presets import first_view
    from .runs import traced

    name = access.first_model()
    traced(access.offered()[name], first_view(name)["text"])
    gc.freeze()  # torch's objects live for ever, so the collector need not walk them again
    time.sleep(IDLE)
    for slow in ("pandas", "pyarrow"):  # or the first table would wait a second and a half for them
        import_module(slow)
