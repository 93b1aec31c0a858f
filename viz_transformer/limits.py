"""What a model takes, and how much. `side` is "source" or "target", and chooses the message."""

from collections.abc import Collection, Mapping

from .errors import InputError

MAX_TOKENS = 1024
MAX_CHARACTERS = 30_000  # far more than any text within the token limit; longer is refused unread


def check_text(text: object, side: str, limit: int) -> None:
    if not isinstance(text, str):
        raise InputError("not_text", type=type(text).__name__)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{side}_too_many_characters", count=len(text), limit=limit)


def check_options(given: Mapping[str, object], taken: Collection[str]) -> None:
    for option, value in given.items():
        if value and option not in taken:
            raise InputError("no_such_option", option=option, options=", ".join(["text", *taken]))


def check_tokens(count: int, side: str, limit: int) -> None:
    if count == 0:
        raise InputError(f"{side}_empty")
    if count > limit:
        raise InputError(f"{side}_too_long", count=count, limit=limit)
