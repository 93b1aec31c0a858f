"""What a model says before a what-if and after it."""

from collections.abc import Sequence
from functools import partial

from ..locales import say
from ..tokens import Token
from ..trace import Trace
from .markup import heading, note, tag

CONTEXT = 6  # tokens of the output that are quoted before the one compared

type Candidates = Sequence[tuple[Token, float]]


def percent(chance: float) -> str:
    return f"{100 * chance:.1f} %" if chance >= 5e-4 or not chance else f"{100 * chance:.1e} %"


def as_html(before: Trace, after: Trace, language: str) -> str:
    words = partial(say, language)
    question, sides = _compared(before, after, language)
    parts = []
    for name, trace, candidates in zip(("before", "after"), (before, after), sides, strict=True):
        said = tag("p", trace.output_text, class_="vt-said", tabindex="0") if trace.output_text else ""
        body = said + (note(question) + "".join(map(_bar, candidates)) if candidates else "")
        if name == "after" and not after.what_if:
            body = note(words("what_if.nothing_yet"))
        title = heading(words(f"what_if.{name}"))
        parts.append(f'<section data-testid="{name}">{title}{body or note(words("what_if.no_output"))}</section>')
    return f'<div class="vt-outcome">{"".join(parts)}</div>'


def _compared(before: Trace, after: Trace, language: str) -> tuple[str, tuple[Candidates, Candidates]]:
    """Probabilities can be compared only where both runs have read the same tokens."""
    if len(before.streams) == 2:
        rows = []
        for pair in zip(*(trace.streams["decoder"].predictions for trace in (before, after)), strict=False):
            rows.append(pair)
            if pair[0].token.id != pair[1].token.id:
                at = len(rows) - 1
                break
        else:
            if not rows:
                return "", ((), ())
            # The same output: where its probability moved most or, with no what-if, where it is least sure.
            at = max(
                range(len(rows)),
                key=lambda i: (abs(rows[i][0].probability - rows[i][1].probability), -rows[i][0].probability),
            )
        read = " ".join(before.streams["decoder"].labels[1 : at + 1][-CONTEXT:])
        question = say(language, "what_if.after_tokens", tokens=read) if read else say(language, "what_if.first_token")
        return question, (rows[at][0].candidates, rows[at][1].candidates)
    if not before.guesses:
        return "", ((), ())
    position = before.guesses[0].position
    if position < len(before.tokens):
        question = say(language, "reading.masked_token", token=before.tokens[position].label, position=position)
    else:
        question = say(language, "what_if.after_output" if before.output_text else "reading.next_token")
    return question, (before.guesses[0].candidates, after.guesses[0].candidates)


def _bar(candidate: tuple[Token, float]) -> str:
    token, chance = candidate
    inside = tag("b", token.label) + tag("span", f"{100 * chance:.1f} %")
    return f'<div class="vt-chance" style="--chance: {chance:.1%}">{inside}</div>'
