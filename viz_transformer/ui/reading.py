"""The tokens as the model read them, its translation, and anything that the user should know about them."""

from collections.abc import Iterator

from ..trace import Token, Trace
from .link import words
from .markup import message, tag

NAMED_SPANS = 8


def as_html(trace: Trace) -> str:
    tokens = "".join(map(_chip, trace.streams["encoder"].tokens))
    rows = [
        tag("dt", words("reading.read_as")),
        f'<dd class="vt-tokens" data-testid="tokens">{tokens}</dd>',
        tag("dt", words("reading.forced" if trace.forced else "reading.translation")),
        tag("dd", trace.output_text, class_="vt-translation", **{"data-testid": "translation"}),
    ]
    return f'<dl class="vt-reading">{"".join(rows)}</dl>' + "".join(map(message, _notices(trace)))


def _chip(token: Token) -> str:
    hint = words("reading.token_hint", raw=token.raw, id=token.id)
    if token.added:
        return (
            f'<span class="vt-added">{tag("bdi", token.label, title=hint)}{tag("small", words("reading.added"))}</span>'
        )
    return tag("span", token.label, title=hint, class_="vt-unknown" if token.unknown else "")


def _notices(trace: Trace) -> Iterator[str]:
    if trace.lost:
        spans = [span if len(span) <= 30 else span[:30] + "…" for span in trace.lost[:NAMED_SPANS]]
        more = " …" if len(trace.lost) > NAMED_SPANS else ""
        yield words("reading.lost", spans=" ".join(f"“{span}”" for span in spans) + more)
    if trace.longer_than_trained:
        yield words("reading.longer", limit=trace.trained_tokens)
    if trace.cut_short:
        yield words("reading.cut_short", count=len(trace.streams["decoder"].tokens))
