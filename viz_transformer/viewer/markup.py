"""Text as HTML. Streamlit's own captions and alerts read Markdown, which would alter a user's text."""

from functools import lru_cache
from html import escape


def tag(name: str, text: str, **attributes: str) -> str:
    """Write `class_` for class."""
    written = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{escape(text)}</{name}>"


def message(text: str, role: str = "status") -> str:
    return tag("p", text, class_="vt-message", role=role)


def note(text: str) -> str:
    return tag("p", text, class_="vt-note")


def heading(text: str) -> str:
    return tag("h3", text, class_="vt-heading")


def file_start(language: str, look: str, title: str) -> str:
    """Of an HTML file that fetches nothing, not even an icon."""
    return (
        f'<!doctype html><html lang="{language}" class="{look}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
    ) + tag("title", title)


@lru_cache(maxsize=64)
def code(python: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    return str(highlight(python, PythonLexer(), HtmlFormatter(cssclass="vt-code"))).replace(
        "<pre>", '<pre tabindex="0">'
    )
