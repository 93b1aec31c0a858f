"""Finds the mistakes in anyone's Transformer, by what it does.

A `subject` is a model with its inputs. One watched pass gives a `sight` of each attention, and each module of
`checks` judges those, with a few more passes where it needs an experiment. `report` holds what they find.
"""

from collections.abc import Callable
from typing import Any

from .report import Expect, Finding, Report

__all__ = ["Expect", "Finding", "Report", "check"]


def check(module: Callable[..., Any], /, *inputs: Any, expect: Expect | None = None, **kwargs: Any) -> Report:
    """Run `module(*inputs, **kwargs)` a few times in eval mode, and report what is wrong with it.

    What a design may leave out is only a question, unless `expect` says that it should be there.
    """
    from .judging import check_call  # imports torch

    return check_call(module, (inputs, kwargs), expect)
