"""A what-if as it stands in a link: `if-off=cross.2.4,cross.2.5`, `if-positions=off`, `if-blocked=cross.*.*.0.1`."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import InputError, WhatIf

NAMES = ("if-off", "if-positions", "if-scale", "if-causal", "if-blocked")
NONE = dict.fromkeys(NAMES)
_CAUSAL = {"add": True, "remove": False}


def from_link(link: Mapping[str, str]) -> WhatIf:
    """A value that cannot be read is an error: a run must never look altered in a way that it is not."""
    try:
        return WhatIf(
            heads_off=_places(link.get("if-off", "")),
            positions={"on": True, "off": False}[link.get("if-positions", "on")],
            scale=float(link["if-scale"]) if "if-scale" in link else None,
            causal=_CAUSAL[link["if-causal"]] if "if-causal" in link else None,
            blocked=_places(link.get("if-blocked", "")),
        )
    except (KeyError, ValueError) as error:
        raise InputError("bad_link") from error


def as_link(what_if: WhatIf) -> dict[str, str | None]:
    return {
        "if-off": _written(what_if.heads_off),
        "if-positions": None if what_if.positions else "off",
        "if-scale": None if what_if.scale is None else repr(what_if.scale).removesuffix(".0"),
        "if-causal": next((name for name, value in _CAUSAL.items() if value is what_if.causal), None),
        "if-blocked": _written(what_if.blocked),
    }


def _places(text: str) -> list[Any]:
    split = (place.split(".") for place in text.split(",") if place)
    return [(kind, *(None if number == "*" else int(number) for number in numbers)) for kind, *numbers in split]


def _written(places: Sequence[Sequence[object]]) -> str | None:
    return ",".join(".".join("*" if part is None else str(part) for part in place) for place in places) or None
