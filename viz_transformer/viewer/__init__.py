"""The one browser component (overview, heatmap and arithmetic), and the data that it is sent."""

from pathlib import Path

from .payload import payload
from .view import View

STATIC = Path(__file__).parent / "static"

__all__ = ["STATIC", "View", "payload"]
