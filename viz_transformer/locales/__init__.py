"""All wording of the interface, in TOML files for each language."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "EN", "zh": "中文"}


@cache
def wording(language: str) -> dict[str, dict[str, str]]:
    """section → key → text, with `{name}` where a detail goes."""
    paths = sorted(Path(__file__).parent.glob(f"*{language}.toml"))
    sections: dict[str, dict[str, str]] = {}
    for path in paths:  # each feature has a file, and any of them may add to a section such as [errors]
        for name, texts in tomllib.loads(path.read_text(encoding="utf-8")).items():
            sections.setdefault(name, {}).update(texts)
    return sections


def say(language: str, key: str, /, **details: object) -> str:
    section, name = key.split(".")
    return wording(language)[section][name].format(**details)
