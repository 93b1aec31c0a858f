"""Above the viewer: the tokens as the model read them, what it says, and anything to know about that."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ..locales import say
from ..tokens import Guess, Token
from ..trace import Trace
from .markup import message, tag

NAMED_SPANS = 8
FIRST_CHIPS, LAST_CHIPS = 80, 10  # of a long text; the heatmap's labels have the rest

type Words = Callable[..., str]


def as_html(trace: Trace, language: str) -> str:
    words = partial(say, language)
    tokens = trace.tokens
    rows = [tag("dt", words("reading.read_as")), _row("tokens", _chips(tokens, words))]
    if trace.output_text:
        rows.append(tag("dt", words("reading.forced" if trace.forced else f"reading.{trace.output_kind}")))
        rows.append(
            tag("dd", trace.output_text, class_="vt-translation", tabindex="0", **{"data-testid": "translation"})
        )
    for guess in trace.guesses[:NAMED_SPANS]:
        rows += [tag("dt", _asked(guess, tokens, words)), _row("guess", _candidates(guess, words))]
    if trace.what_if:
        rows += [tag("dt", words("reading.altered")), _row("altered", tag("mark", trace.what_if.describe(language)))]
    return f'<dl class="vt-reading">{"".join(rows)}</dl>' + "".join(map(message, _notices(trace, words)))


def _row(name: str, markup: str) -> str:
    return f'<dd class="vt-{name}" data-testid="{name}" tabindex="0">{markup}</dd>'


def _chips(tokens: Sequence[Token], words: Words) -> str:
    chips = [_chip(token, words) for token in tokens]
    if (left_out := len(chips) - FIRST_CHIPS - LAST_CHIPS) > 1:
        chips[FIRST_CHIPS:-LAST_CHIPS] = [tag("i", words("reading.more_tokens", count=left_out))]
    return "".join(chips)


def _chip(token: Token, words: Words) -> str:
    if token.added:
        inside = tag("bdi", token.label, title=_hint(token, words)) + tag("small", words("reading.added"))
        return f'<span class="vt-added">{inside}</span>'
    look = "vt-unknown" if token.unknown else "vt-generated" if token.generated else ""
    return tag("span", token.label, title=_hint(token, words), class_=look)


def _hint(token: Token, words: Words) -> str:
    return token.raw if token.id is None else words("reading.token_hint", raw=token.raw, id=token.id)


def _asked(guess: Guess, tokens: Sequence[Token], words: Words) -> str:
    if guess.position == len(tokens):
        return words("reading.next_token")
    return words("reading.masked_token", token=tokens[guess.position].label, position=guess.position)


def _candidates(guess: Guess, words: Words) -> str:
    return "".join(
        f'<span style="--chance: {chance:.1%}">'
        f"{tag('b', token.label, title=_hint(token, words))} {tag('small', f'{chance:.1%}')}</span>"
        for token, chance in guess.candidates
    )


def _notices(trace: Trace, words: Words) -> Iterator[str]:
    if trace.lost:
        spans = [span if len(span) <= 30 else span[:30] + "…" for span in trace.lost[:NAMED_SPANS]]
        more = " …" if len(trace.lost) > NAMED_SPANS else ""
        yield words("reading.lost", spans=" ".join(f"“{span}”" for span in spans) + more)
    if trace.longer_than_trained:
        yield words("reading.longer", limit=trace.trained_tokens)
    if trace.cut_short:
        yield words("reading.cut_short", count=len(trace.streams["decoder"].tokens))
    if len(trace.guesses) > NAMED_SPANS:
        yield words("reading.more_guesses", shown=NAMED_SPANS, count=len(trace.guesses))
