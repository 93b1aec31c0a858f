"""The address that a class can reach this machine at."""

import ipaddress
import socket

import psutil
import segno
import streamlit as st

from ..viewer import markup
from .link import words

EVERY_INTERFACE = "0.0.0.0"


def is_shared() -> bool:
    return st.get_option("server.address") in (EVERY_INTERFACE, "::")


def url_at(host: str) -> str:
    return f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}".rstrip("/")


def addresses() -> list[str]:
    """The likeliest first: containers and virtual machines have networks of their own, mostly 172.16 and up."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        a.address
        for name, own in psutil.net_if_addrs().items()
        for a in own
        if name in up and a.family == socket.AF_INET
    ]
    usable = [
        address for address in map(ipaddress.ip_address, found) if not (address.is_loopback or address.is_link_local)
    ]
    return [
        url_at(str(address)) for address in sorted(usable, key=lambda a: (str(a).startswith("172."), not a.is_private))
    ]


def announce() -> None:
    print(f"On this machine: {url_at('127.0.0.1')}")
    if not (urls := addresses()):
        print("This machine is on no network yet, so nobody else can reach it.", flush=True)
        return
    print(f"For the class:   {', or '.join(urls)}")
    segno.make(urls[0], micro=False).terminal(compact=True)
    print(flush=True)


def invite() -> None:
    """Large enough to scan from the back row."""
    urls = addresses()
    if urls:
        code = segno.make(urls[0], micro=False).png_data_uri(scale=14)
        st.html(
            f'<div class="vt-invite"><img alt="QR" src="{code}">{"".join(markup.tag("p", url) for url in urls)}</div>'
        )
    st.html(markup.note(words("share.same_network" if urls else "share.no_network")))
