"""The one error that users are meant to see."""

from .locales import LANGUAGES, say


class InputError(ValueError):
    """Something that the user can mend. `str()` gives the English message."""

    def __init__(self, key: str, **details: object) -> None:
        super().__init__(key)
        self.key = key
        self.details = details

    def message(self, language: str) -> str:
        return say(language, f"errors.{self.key}", **self.details)

    def __str__(self) -> str:
        return self.message("en")


def check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise InputError("no_such_language", name=language, names=", ".join(LANGUAGES))
