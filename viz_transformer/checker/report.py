"""What a check found, in no language yet. It holds plain numbers and text, and no tensor."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..errors import InputError, check_language
from ..locales import say
from .cases import CASES

_GAPS = ("other_fault", "unknown_steps", "failed")


@dataclass(frozen=True, kw_only=True)
class Expect:
    """What the design is meant to have. True makes its absence a fault, False accepts it, and None asks."""

    causal: bool | None = None  # of the decoder, if there is also an encoder
    scaled: bool | None = None
    positions: bool | None = None
    pad_id: int | None = None

    def __post_init__(self) -> None:
        for name in ("causal", "scaled", "positions"):
            if not isinstance(getattr(self, name), bool | None):
                raise InputError("bad_intent", name=name, value=getattr(self, name))
        if self.pad_id is not None and (isinstance(self.pad_id, bool) or not hasattr(self.pad_id, "__index__")):
            raise InputError("bad_pad_id", value=self.pad_id)


class Phrase(NamedTuple):
    """A key of the locale files, with what goes into its gaps. That may be a phrase too."""

    key: str
    details: Mapping[str, Any] = {}

    def said(self, language: str) -> str:
        return say(language, self.key, **{name: worded(value, language) for name, value in self.details.items()})


def worded(value: Any, language: str) -> Any:
    return value.said(language) if isinstance(value, Phrase) else value


class Place(NamedTuple):
    file: str
    line: int
    code: str


@dataclass(frozen=True)
class Matrix:
    title: Phrase
    rows: Sequence[Phrase | str]
    columns: Sequence[Phrase | str]
    cells: Sequence[Sequence[float | Phrase | str | None]]  # None is a hidden key
    look: str = ""  # "weights" or "signed" for a colour scale; "tokens" for a colour for each whole number


@dataclass(frozen=True)
class Picture:
    caption: Phrase
    found: Matrix
    wanted: Matrix


@dataclass(frozen=True)
class Finding:
    """A fault or a question."""

    case: str
    places: Sequence[Place] = ()  # the line to look at, and then any other that has a part in it
    details: Mapping[str, Any] = field(default_factory=dict)
    picture: Picture | None = None
    count: int = 1  # of the attentions that have it

    @property
    def kind(self) -> str:
        return CASES[self.case].kind

    @property
    def lesson(self) -> str | None:
        return CASES[self.case].lesson

    @property
    def file(self) -> str | None:
        return self.places[0].file if self.places else None

    @property
    def line(self) -> int | None:
        return self.places[0].line if self.places else None

    @property
    def message(self) -> str:
        return self.said("message")

    def said(self, part: str, language: str = "en") -> str:
        """`part` is "message", "evidence", "mend" or, for a question, "fine"."""
        check_language(language)
        return Phrase(f"check_{self.case}.{part}", self.details).said(language)

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.file}:{self.line}: {self.message}>"


class Note(NamedTuple):
    """That a check passed, or why it could not be made."""

    check: str
    passed: bool
    phrase: Phrase

    @property
    def message(self) -> str:
        return self.phrase.said("en")


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    faults: list[Finding] = field(default_factory=list)
    questions: list[Finding] = field(default_factory=list)
    passed: list[Note] = field(default_factory=list)
    unchecked: list[Note] = field(default_factory=list)
    remarks: list[Phrase] = field(default_factory=list)  # on what was run
    passes: int = 0  # forward passes
    error: Phrase | None = None  # why a script could not be checked at all

    @property
    def ok(self) -> bool:
        return not self.faults and not self.error

    def text(self, language: str = "en") -> str:
        from .writing import as_text

        return as_text(self, language)

    def to_dict(self, language: str = "en") -> dict[str, Any]:
        from .writing import as_dict

        return as_dict(self, language)

    def save_html(self, path: str | os.PathLike[str], language: str = "en") -> None:
        from .page import save_html

        save_html(self, path, language)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        from .page import as_html

        return as_html(self, "en")


def compiled(title: str, results: Iterable[Finding | Note], expect: Expect, **more: Any) -> Report:
    """Sort results by what the user has stated. Layers that share a line share its finding."""
    findings: dict[object, Finding] = {}
    notes: dict[tuple[str, bool], Note] = {}
    for result in results:
        if isinstance(result, Note):
            if (result.check, result.passed) not in notes or result.phrase.key.endswith(_GAPS):
                notes[result.check, result.passed] = result
        elif earlier := findings.get(key := (result.case, *result.places[:1], result.details.get("name"))):
            findings[key] = replace(earlier, count=earlier.count + result.count)
        else:
            findings[key] = result

    if any(finding.case in ("causal_inverted", "padding_inverted") for finding in findings.values()):
        findings = {key: f for key, f in findings.items() if f.case not in ("all_hidden", "padding_first")}

    report = Report(title, **more)
    for finding in sorted(findings.values(), key=lambda finding: list(CASES).index(finding.case)):
        intent = CASES[finding.case].intent
        stated = True if intent is None else getattr(expect, intent, None)
        if stated is not False:
            (report.questions if stated is None else report.faults).append(finding)
    failed = {CASES[finding.case].check for finding in findings.values()}
    for note in notes.values():
        # One input that is too short, or has no mask, takes nothing from another that passed. A gap does.
        doubt = notes.get((note.check, False))
        passes = (note.check, True) in notes and not (doubt and doubt.phrase.key.endswith(_GAPS))
        if note.check not in failed and note.passed == passes:
            (report.passed if note.passed else report.unchecked).append(note)
    return report
