"""For a script that only defines classes: which they are, and a line that would build the outermost."""

import re
from collections.abc import Mapping
from typing import Any

from torch import nn

from ..capture.sites import users_code, users_signature

# A small size for a parameter whose name says what it is. The first that fits is taken.
_SUGGESTIONS = {
    r"pad": "0",
    r"drop|^p$": "0.1",
    r"device": "'cpu'",
    r"vocab|token|word|class|input_dim|output_dim": "100",
    r"len|block_size|context|pos|seq": "50",
    r"d_k|d_v|head_(dim|size)|d_head": "16",
    r"head|^h$": "4",
    r"layer|block|depth|^n$|expansion|expert": "2",
    r"ff|inner|mlp|pf_dim": "128",
    r"model|dim|emb|hid|width|size|^d$": "64",
}


def classes_in(names: Mapping[str, Any]) -> dict[str, type[nn.Module]]:
    return {
        name: value
        for name, value in names.items()
        if isinstance(value, type) and issubclass(value, nn.Module) and users_code(value.__init__)
    }


def signature_of(name: str, cls: type[nn.Module]) -> str:
    return f"{name}({', '.join(_required(cls))})"


def suggestion(classes: Mapping[str, type[nn.Module]]) -> str:
    def held(name: str) -> set[str]:
        found = [name]
        for each in found:
            codes = users_code(classes[each].__init__)
            found += {used for code in codes for used in code.co_names if used in classes and used not in found}
        return set(found)

    name = max(reversed(list(classes)), key=lambda name: len(held(name)))
    values = {
        parameter: next((value for words, value in _SUGGESTIONS.items() if re.search(words, parameter.lower())), "…")
        for parameter in _required(classes[name])
    }
    return f"{name}({', '.join(f'{parameter}={value}' for parameter, value in values.items())})"


def _required(cls: type) -> list[str]:
    parameters = list(users_signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    return [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
