"""Who is at this machine, and what the others may use.

The owner may open any folder, start downloads and save models. Everyone else is a visitor.
"""

import ipaddress
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import InputError, samples

MODELS, TRUSTED = "VIZ_TRANSFORMER_MODELS", "VIZ_TRANSFORMER_TRUST_EVERYONE"  # in the environment
VISITOR_BYTES = 1_000_000  # of training text
_VERDICT = "x-viz-transformer-owner"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded-",
    "x-real-ip",
    "x-original-",
    "cf-",
    "ngrok-",
    "tailscale-",
    "true-client-",
)
_FORWARDERS = (
    *("nginx", "httpd", "apache", "caddy", "haproxy", "traefik", "docker", "rootless"),
    *("ssh", "socat", "ncat", "frp", "ngrok", "cloudflared", "tailscale", "cpolar", "natapp", "bore", "rathole"),
)


def looks_local(client: str, port: int, headers: Mapping[str, str]) -> bool:
    """A proxy's connections come from this machine too, but its visitors asked for another address."""
    try:
        addresses = [
            urlsplit(f"//{headers.get('host', '')}"),
            *([urlsplit(headers["origin"])] if "origin" in headers else []),
        ]
        named_here = all(address.hostname in _LOOPBACK_NAMES and (address.port or 80) == port for address in addresses)
        peer = ipaddress.ip_address(client.removeprefix("::ffff:"))
    except ValueError:
        return False
    return peer.is_loopback and named_here and not any(name.startswith(_PROXY_HEADERS) for name in headers)


def is_forwarded(client_port: int, port: int) -> bool:
    """Through a plain tunnel, anyone can send the right headers. So look at the program that connected."""
    with suppress(psutil.Error):  # macOS tells this only to an administrator
        for link in psutil.net_connections("tcp"):
            if link.raddr and (link.laddr.port, link.raddr.port) == (client_port, port) and link.pid:  # type: ignore[union-attr]
                return psutil.Process(link.pid).name().lower().startswith(_FORWARDERS)
    return False


class Doorkeeper:
    """Writes its verdict into each session's headers, in place of any that the client sent."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            verdict = b"yes" if await _is_local(scope) else b"no"
            kept = [(name, value) for name, value in scope["headers"] if name.lower() != _VERDICT.encode()]
            scope = {**scope, "headers": [*kept, (_VERDICT.encode(), verdict)]}
        elif scope.get("method") == "PUT":  # an upload, whose limit on the page only the browser enforces
            size = Headers(scope=scope).get("content-length", "")
            if not (size.isdecimal() and int(size) < 2 * VISITOR_BYTES) and not await _is_local(scope):
                return await Response(status_code=413)(scope, receive, send)
        return await self._app(scope, receive, send)


async def _is_local(scope: Scope) -> bool:
    (client, client_port), (_, port) = scope.get("client") or ("", 0), scope.get("server") or ("", 0)
    if os.environ.get(TRUSTED) == "1":
        return True
    if not looks_local(client, port, Headers(scope=scope)):
        return False
    return not await run_in_threadpool(is_forwarded, client_port, port)


def is_owner() -> bool:
    headers = st.context.headers  # empty only where there is no server, as in Streamlit's AppTest
    return not headers or headers.get(_VERDICT) == "yes"


def offered() -> dict[str, str]:
    """What visitors may open, by the name that they see. A folder's place is not their business."""
    chosen: list[str] = json.loads(os.environ.get(MODELS) or "null") or samples()
    return {Path(name).name if Path(name).is_absolute() else name: name for name in chosen}


def permitted(name: str) -> str:
    """What to load for a name in a link."""
    if name in offered() or is_owner():
        return offered().get(name, name)
    raise InputError("not_offered", names=", ".join(offered()))


def first_model() -> str:
    return "translator" if "translator" in offered() else next(iter(offered()))
