"""All wording of the interface, one TOML file for each language."""

import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = {"en": "EN", "zh": "中文"}


@cache
def wording(language: str) -> dict[str, dict[str, str]]:
    """section → key → text, with `{name}` where a detail goes."""
    return tomllib.loads((files(__name__) / f"{language}.toml").read_text(encoding="utf-8"))


def say(language: str, key: str, /, **details: object) -> str:
    section, name = key.split(".")
    return wording(language)[section][name].format(**details)
