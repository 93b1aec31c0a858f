"""All wording of the interface, in TOML files for each language."""

import tomllib
from functools import cache
from importlib.resources import files

LANGUAGES = {"en": "EN", "zh": "中文"}


@cache
def wording(language: str) -> dict[str, dict[str, str]]:
    """section → key → text, with `{name}` where a detail goes."""
    names = f"{language}.toml", f"course.{language}.toml"
    return tomllib.loads("".join((files(__name__) / name).read_text(encoding="utf-8") for name in names))


def say(language: str, key: str, /, **details: object) -> str:
    section, name = key.split(".")
    return wording(language)[section][name].format(**details)
