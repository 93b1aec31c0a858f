"""Finds the token embeddings, and the position codes that are added to them, before a stack's first layer."""

from torch import Tensor

from .recipes import Operand


class Entrance:
    def __init__(self) -> None:
        self.open = False  # a table has been looked up, and no linear layer has run since
        self._lookups: list[tuple[Operand, Tensor]] = []  # the ids, and the rows that they chose
        self._sums: list[tuple[Operand, Operand]] = []
        self._found: tuple[Tensor | None, Tensor | None] = None, None

    def looked_up(self, ids: Operand, rows: Tensor) -> None:
        self._lookups.append((ids, rows))
        self.open = True

    def added(self, a: Operand, b: Operand) -> None:
        self._sums.append((a, b))

    def close(self) -> None:
        ids, embeddings = self._tokens()
        self._found = embeddings, None
        for a, b in self._sums:
            for rest, term in ((a, b), (b, a)):
                if rest.tensor.shape == embeddings.shape and self._is_positions(term, ids, embeddings):
                    self._found = rest.tensor, term.tensor.expand_as(embeddings)
                    break
        self._forget()

    def is_code(self, term: Operand, rest: Tensor) -> bool:
        """Whether `term`, which is about to be added to `rest`, is the position codes."""
        if not self.open:
            return False
        ids, embeddings = self._tokens()
        return rest.shape == embeddings.shape and self._is_positions(term, ids, embeddings)

    def _tokens(self) -> tuple[Operand, Tensor]:
        """Token ids are the first look-up that does not simply count upwards."""
        return next((pair for pair in self._lookups if not _counts_up(pair[0].tensor)), self._lookups[0])

    def take(self) -> tuple[Tensor | None, Tensor | None]:
        """The embeddings and positions that led to the attention just found, if it is a stack's first."""
        found, self._found = self._found, (None, None)
        self._forget()  # a look-up inside an attention is a bias table
        return found

    def _is_positions(self, term: Operand, token_ids: Operand, embeddings: Tensor) -> bool:
        memory = term.tensor.untyped_storage().data_ptr()
        for ids, rows in self._lookups:
            if rows.untyped_storage().data_ptr() == memory:
                return rows is not embeddings and _counts_up(ids.tensor)
        fits = term.tensor.ndim >= 2 and term.tensor.size(-1) == embeddings.size(-1)
        return fits and term.roots.isdisjoint(token_ids.roots)

    def _forget(self) -> None:
        self.open, self._lookups, self._sums = False, [], []


def _counts_up(ids: Tensor) -> bool:
    axis = -1 if ids.ndim < 2 or ids.size(-1) > 1 else 0
    return ids.ndim > 0 and bool((ids.diff(dim=axis) == 1).all())
