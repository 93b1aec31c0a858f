"""The viewer in Jupyter. As on the page, each head's numbers are sent when it is chosen."""

import json
from typing import Any

import anywidget

from ..errors import check_language
from ..trace import Trace
from . import assets, reading
from .payload import payload
from .view import View


class Widget(anywidget.AnyWidget):
    _esm = (
        f"{assets.text_of('standalone.js')}\n"
        f"export default (await importFrom({json.dumps(assets.modules())}, 'notebook.js')).default;"
    )
    _css = assets.styles()

    def __init__(self, trace: Trace, language: str) -> None:
        check_language(language)
        super().__init__()
        self._trace, self._language = trace, language
        self.on_msg(self._answer)

    def _answer(self, _: object, request: dict[str, Any], __: object) -> None:
        """Messages, not synced state, so that none of it is saved into the notebook."""
        reply, buffers = {"to": request["from"]}, []
        buffers.append(payload(self._trace, View.within(self._trace, request["view"]), self._language, request))
        if request.get("opening"):
            reply["reading"] = reading.as_html(self._trace, self._language)
        if request.get("plotly"):
            buffers.append(assets.PLOTLY.read_bytes())
        self.send(reply, buffers)
