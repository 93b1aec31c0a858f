"""The gallery's puzzles: the specimen with one line changed, and what the checker finds in it."""

import ast
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .report import Expect, Finding, Report, compiled

SPECIMEN = (Path(__file__).parent / "specimen.py").read_text(encoding="utf-8")

# A piece of the specimen, and what takes its place. In an order that gives nothing away.
CHANGES = (
    ("softmax(dim=-1)", "softmax(dim=-2)"),
    (".tril()", ".triu()"),
    ("-1e9", "-1e-9"),
    ("codes[None, : ids.size(1)]", "codes[: ids.size(0), None]"),
    ("-1, self.heads, self.d_k).transpose(1, 2)", "self.heads, -1, self.d_k)"),
    ("cross(x, memory, real)", "cross(memory, x, real)"),
    ("sqrt(self.d_k)", "sqrt(self.width)"),
    ("[:, None, None, :]", "[:, None, :, None]"),
    (", training=self.training", ""),
    (".tril()", ".tril(1)"),
    ("heads.transpose(1, 2).reshape", "heads.reshape"),
    ("nn.ModuleList(", "list("),
    ("scores = scores.masked_fill", "scores.masked_fill"),
    ("source != 0", "source == 0"),
    ("scores.masked_fill(~visible, -1e9)", "scores + visible.float()"),
    (" + self.codes[None, : ids.size(1)]", ""),
    ("scores / math.sqrt", "scores * math.sqrt"),
    ("cross(x, memory, real)", "cross(x, x, causal)"),
    (
        "scores = scores.masked_fill(~visible, -1e9)\n        weights = scores.softmax(dim=-1)",
        "weights = scores.softmax(dim=-1).masked_fill(~visible, 0)",
    ),
    ("Attention(width, heads)", "Attention(width, 8)"),
    ("memory = encode(memory, memory, real)", "memory = encode(memory, memory, real | True)"),
    ("scores.masked_fill(~visible, -1e9)", "scores + ~visible * -math.inf"),
)
_ONE_AT_A_TIME = threading.Lock()  # a check seeds the process's random numbers


@dataclass(frozen=True)
class Puzzle:
    lines: list[str]  # of the class that holds the mistake
    answer: int  # the wrong one, counting from 1
    report: Report

    @property
    def fault(self) -> Finding:
        """The cause. Layers in a plain list also keep their dropout on."""
        return min(self.report.faults, key=lambda fault: fault.kind == "dropout-active")


@cache
def puzzle(number: int, *, mended: bool = False) -> Puzzle:
    """`number` counts from 1."""
    old, new = CHANGES[number - 1]
    text = SPECIMEN if mended else SPECIMEN.replace(old, new)
    line = SPECIMEN[: SPECIMEN.index(old)].count("\n") + 1
    owner = [node for node in ast.parse(text).body if node.lineno <= line][-1]
    lines = text.split("\n")[owner.lineno - 1 : owner.end_lineno]
    return Puzzle(lines, line - owner.lineno + 1, _checked(text))


@cache
def _checked(text: str) -> Report:
    import torch

    from ..capture.sheltering import seeded
    from .judging import tried
    from .sources import code_of
    from .subject import Subject

    sizes = {"words": 12, "width": 32, "heads": 4}
    source = torch.tensor([[5, 9, 2, 7], [8, 3, 6, 0], [4, 11, 0, 0]])
    target = torch.tensor([[1, 4, 10, 6], [1, 7, 3, 9], [1, 2, 8, 5]])
    expect = Expect(causal=True, scaled=True, positions=True, pad_id=0)
    names: dict[str, Any] = {}
    with _ONE_AT_A_TIME, seeded(0):
        exec(code_of(text, f"puzzle-{hash(text)}.py"), names)  # the project's own text, never a visitor's
        model = names["Translator"](**sizes)
        subject = Subject(model, ((source, target), {}))
        trial = tried(subject, expect, {model: ((), sizes)})
    return compiled("Translator", trial.results, expect, passes=subject.passes)
