"""The viewer and a trace's heads as one HTML file that needs no network."""

import base64
import json
import os
from collections.abc import Sequence
from typing import Any

from ..errors import InputError, check_language
from ..head import Head
from ..locales import say
from ..trace import Trace
from ..whole_files import save_bytes
from . import assets, reading
from .markup import file_start
from .packing import pack
from .payload import frame, head_data, overview, scores_data
from .view import ORDERS, View

MAX_BYTES = 50_000_000
WEIGHTS_BUDGET = 12_000_000  # for x·W + b, which in BERT would alone be 100 MB


def save_html(trace: Trace, heads: Sequence[Head], path: str | os.PathLike[str], language: str) -> None:
    check_language(language)
    # The matrices alone tell, before any work is done, that most large traces cannot fit.
    _check_size(assets.PLOTLY.stat().st_size + sum(map(_encoded_size, heads)), len(heads))
    width = max(len(layer) * layer[0].q.shape[1] for layer in trace.layers())
    projections = sum(3 * 4 * width * head.q.shape[1] for head in heads) <= WEIGHTS_BUDGET
    first = heads[0]
    tree = frame(View(first.kind, first.layer, first.head), language) | {
        "overview": overview(trace, heads),
        "scores": scores_data(trace, heads),
        "orders": [order for order in ORDERS if order != "link"],
        "altered": trace.what_if and trace.what_if.describe(language),
        "heads": [_head(trace, head, projections) for head in heads],
    }
    page = _page(trace, pack(tree), language)
    _check_size(len(page), len(heads))
    save_bytes(path, page)


def _head(trace: Trace, head: Head, projections: bool) -> dict[str, Any]:
    changed = any(len(source.stages) > 1 for source in head.sources.values())
    data = head_data(trace, head, origins=projections or changed)
    if not projections:
        data["made"] = data["made"] if changed else {}
        for origin in filter(None, (data["origins"] or {}).values()):
            origin["projection"] = None
    return data


def _encoded_size(head: Head) -> int:
    matrices = 3 + sum(step.kind != "scale" or step.value != 1 for step in head.adjustments) if head.explained else 1
    return 4 * (matrices * head.weights.size + head.q.size + head.output.size) * 4 // 3


def _check_size(size: int, heads: int) -> None:
    if size > MAX_BYTES:
        plotly = assets.PLOTLY.stat().st_size
        fit = int(0.7 * heads * (MAX_BYTES - plotly) / (size - plotly))
        raise InputError("export_too_large", heads=heads, size=size / 1e6, limit=MAX_BYTES // 10**6, fit=max(fit, 1))


def _page(trace: Trace, data: bytes, language: str) -> bytes:
    modules = json.dumps(assets.modules()).replace("<", "\\u003c")
    title = (f"[{say(language, 'viewer.altered')}] " if trace.what_if else "") + (trace.text[:80] or "viz_transformer")
    top = (
        f"{file_start(language, 'vt-file', title)}<style>{assets.styles()}</style>"
        f"<body>{reading.as_html(trace, language)}<main></main>"
    )
    start = f"{assets.text_of('standalone.js')}\n(await importFrom({modules}, 'file.js')).start();"
    return b"".join(
        [
            top.encode(errors="replace"),
            b'<script id="data" type="application/octet-stream">',
            base64.b64encode(data),
            b"</script><script>",
            assets.PLOTLY.read_bytes(),
            f'</script><script type="module">{start}</script>'.encode(),
        ]
    )
