"""The only place that watches a run. It knows attention by what it does, not by any class or name."""

from .heads import frozen, heads_of
from .watching import Recording, watch

__all__ = ["Recording", "frozen", "heads_of", "watch"]
