"""The files that the browser needs. Plotly's comes from its installed package, so no CDN is asked."""

from importlib.resources import files
from pathlib import Path

STATIC = {path.name: path for path in sorted((Path(__file__).parent / "static").iterdir())}
PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def text_of(name: str) -> str:
    return STATIC[name].read_text(encoding="utf-8")


def modules() -> dict[str, str]:
    """The source of each module, for hosts that have no server to import them from."""
    return {name: text_of(name) for name in STATIC if name.endswith(".js") and name != "standalone.js"}


def styles() -> str:
    return "".join(map(text_of, ("viewer.css", "questions.css", "reading.css")))
