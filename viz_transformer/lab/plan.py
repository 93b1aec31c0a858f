"""One lab run, as it lies on disk: plan.json, any text, and a folder for each model that it trains."""

import json
import secrets
import shutil
from collections.abc import Container
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import regex

from ..corpus import Corpus
from ..errors import InputError
from ..whole_files import replacing

TASKS = ("reverse", "copy", "sort", "text")
SIZES = {"small": (64, 2, 1), "medium": (96, 4, 2), "large": (192, 4, 3)}  # width, heads, layers in each stack
MISTAKES: dict[str, dict[str, Any]] = {
    "none": {},
    "unscaled": {"scaled": False},
    "unordered": {"positions": "none"},
    "unmasked": {"causal": False},
}
RIGHT, WRONG = "right", "wrong"
KEPT = 40  # runs
FEWEST = 10  # sentences of one's own


@dataclass(frozen=True)
class Plan:
    task: str = "reverse"
    size: str = "small"
    mistake: str = "none"
    steps: int = 1000
    learning_rate: float = 3e-3
    seed: int = 0

    @property
    def sides(self) -> tuple[str, ...]:
        return (RIGHT,) if self.mistake == "none" else (RIGHT, WRONG)


@dataclass(frozen=True)
class LabRun:
    folder: Path

    @classmethod
    def create(cls, root: Path, plan: Plan, corpus: Corpus | None = None, busy: Container[LabRun] = ()) -> LabRun:
        """The oldest runs make room, but never those that are `busy`."""
        if corpus and len(set(corpus.pairs) | set(corpus.sentences)) < FEWEST:
            raise InputError("too_little_text", least=FEWEST)
        folder = root / secrets.token_hex(8)  # its link is all that it takes to see a run
        try:
            for side in plan.sides:
                (folder / side).mkdir(parents=True)
            if corpus:
                write_json(folder / "text.json", vars(corpus))
            write_json(folder / "plan.json", asdict(plan))
        except OSError as error:
            raise InputError("unwritable_folder", folder=root, cause=error.strerror) from error
        for old in cls.all_in(root)[KEPT:]:
            if old not in busy:
                shutil.rmtree(old.folder, ignore_errors=True)
        return cls(folder)

    @classmethod
    def named(cls, root: Path, name: str) -> LabRun | None:
        return (
            cls(root / name)
            if regex.fullmatch(r"[0-9a-f]{16}", name) and (root / name / "plan.json").exists()
            else None
        )

    @classmethod
    def all_in(cls, root: Path) -> list[LabRun]:
        """The newest first."""
        return sorted((cls(path.parent) for path in root.glob("*/plan.json")), key=lambda run: -run.started)

    @property
    def started(self) -> float:
        return (self.folder / "plan.json").stat().st_mtime

    @property
    def plan(self) -> Plan:
        return Plan(**read_json(self.folder / "plan.json"))

    @property
    def corpus(self) -> Corpus:
        text = read_json(self.folder / "text.json")
        return Corpus([(zh, en) for zh, en in text["pairs"]], text["sentences"])

    def steps(self, side: str) -> list[int]:
        """Those that have a snapshot."""
        return sorted(int(path.stem) for path in (self.folder / side).glob("[0-9]*.json"))

    def snapshot(self, side: str, step: int) -> dict[str, Any]:
        return read_json(self.folder / side / f"{step}.json")

    def failure(self, side: str) -> InputError | None:
        path = self.folder / side / "failure.json"
        if not path.exists():
            return None
        failed = read_json(path)
        return InputError(failed["key"], **failed["details"])

    def fail(self, side: str, error: InputError) -> None:
        details = {name: str(value) if isinstance(value, Path) else value for name, value in error.details.items()}
        write_json(self.folder / side / "failure.json", {"key": error.key, "details": details})

    def is_over(self, side: str) -> bool:
        return self.steps(side)[-1:] == [self.plan.steps] or self.failure(side) is not None


def write_json(path: Path, value: object) -> None:
    """The page may be reading, and the process may be killed: the file is whole or not there."""
    with replacing(path) as partial:
        partial.write_text(json.dumps(value), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
