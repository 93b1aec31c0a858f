"""What a part of a lesson works with: the learner's sentence, the model, and its controls."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..locales import say
from ..tables import numbered
from ..tokens import Token
from ..trace import Trace

if TYPE_CHECKING:
    from ..running.model import Model
    from ..trained.model import Trained, Translator


class Bench:
    """Reads each control's value from the link, and falls back to its default. A page overrides `show`."""

    def __init__(
        self, part: str, link: Mapping[str, str], load: Callable[[str], Model], trace: Callable[[str, str], Trace]
    ) -> None:
        self.part, self.link, self.load, self.trace_of = part, link, load, trace
        self.language, self.text = link["lang"], link["text"]
        self.borrowed = False  # whether the translator stood in for the loaded model

    def say(self, key: str, /, **details: object) -> str:
        key = key.partition(":")[0]  # controls such as "heads:0" and "heads:1" share a phrase
        return say(self.language, key if "." in key else f"{self.part}.{key}", **details)

    @property
    def model(self) -> Model:
        return self.load(self.link["model"])

    @property
    def trace(self) -> Trace:
        return self.trace_of(self.link["model"], self.text)

    def translator(self) -> tuple[Translator, Trace]:
        """For parts that take the textbook model apart: the loaded model if it is one, or else the sample."""
        from ..trained.model import Translator

        self.borrowed = not isinstance(self.model, Translator)
        name = "translator" if self.borrowed else self.link["model"]
        model = self.load(name)
        assert isinstance(model, Translator)
        return model, self.trace_of(name, self.text)

    def sample(self, name: str) -> Trained:
        from ..trained.model import Trained

        model = self.load(name)
        assert isinstance(model, Trained)
        return model

    def of(self, part: str) -> Bench:
        """Another part's values and wording."""
        return Bench(part, self.link, self.load, self.trace_of)

    def key(self, name: str) -> str:
        return f"{self.part}-{name}"

    def stored(self, name: str) -> str | None:
        return self.link.get(self.key(name))

    def _count(self, name: str) -> int:
        stored = self.stored(name) or ""
        return int(stored) if stored.isdecimal() and len(stored) < 9 else 0

    def show(self, widget: str, name: str, value: Any, **details: Any) -> None:
        """Draw one control."""

    def choice(self, name: str, options: Sequence[str]) -> str:
        """One of a few, each with a phrase of its own."""
        return self.pick(name, {option: self.say(option) for option in options}, widget="choice")

    def pick[Option: (str, int)](
        self, name: str, labels: Mapping[Option, str], default: Option | None = None, widget: str = "pick"
    ) -> Option:
        first = next(iter(labels)) if default is None else default
        value = next((option for option in labels if str(option) == self.stored(name)), first)
        self.show(widget, name, value, labels=labels)
        return value

    def token(self, name: str, tokens: Sequence[Token], default: int) -> int:
        return self.pick(name, dict(enumerate(numbered([token.label for token in tokens]))), default)

    def counter(self, name: str) -> int:
        """How often a button has been pressed."""
        count = self._count(name)
        self.button(name, {self.key(name): count + 1})
        return count

    def slide(self, name: str, options: Sequence[int], default: int) -> int:
        return self.pick(name, {option: f"{option:,}" for option in options}, default, widget="slide")

    def number(self, name: str, default: int, most: int) -> int:
        value = count if 0 < (count := self._count(name)) <= most else default
        self.show("number", name, value, most=most)
        return value

    def switch(self, name: str, default: bool = False) -> bool:
        value = {"True": True, "False": False}.get(self.stored(name) or "", default)
        self.show("switch", name, value)
        return value

    def words(self, name: str, default: str) -> str:
        value = self.stored(name) or default
        self.show("words", name, value)
        return value

    def stepper(self, name: str, count: int) -> int:
        """A step from 0, with back, play, pause and next."""
        value = min(self._count(name), count - 1)
        self.show("stepper", name, value, count=count)
        return value

    def button(self, name: str, changes: Mapping[str, object]) -> None:
        """A button that makes these changes to the link. None takes a value out."""
        self.show("button", name, None, changes=changes)
