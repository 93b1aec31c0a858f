"""The usual shapes of a question."""

from collections.abc import Sequence

from .bench import Bench
from .scene import Question


def change(bench: Bench, before: float, after: float, /, **details: object) -> Question:
    """Will a number go up, go down or stay?"""
    answer = "same" if abs(after - before) < 1e-5 else "up" if after > before else "down"
    options = {name: bench.say(f"course.{name}") for name in ("up", "same", "down")}
    details |= {"before": before, "after": after}
    return Question(bench.say("question", **details), options, answer, bench.say("reason", **details))


def among(bench: Bench, options: Sequence[object], answer: object, /, **details: object) -> Question:
    """Which of these? Numbers are put in order, so that the place of the right one gives nothing away."""
    distinct = list(dict.fromkeys([*options, answer]))
    if all(isinstance(option, int) for option in distinct):
        distinct.sort(key=lambda option: int(str(option)))
    labels = {str(option): f"{option:,}" if isinstance(option, int) else str(option) for option in distinct}
    details["answer"] = labels[str(answer)]
    return Question(bench.say("question", **details), labels, str(answer), bench.say("reason", **details))
