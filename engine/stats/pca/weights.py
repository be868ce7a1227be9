"""A model's unit eigenvectors. On a large table all but the leading ones wait until they are wanted."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from engine.core.arrays import Matrix, Vector


class Weights:
    def __init__(self, known: Matrix, whole: Callable[[], Matrix] | None = None) -> None:
        """`known` has the first columns, (p, k). Unless it has all, `whole` works out (p, r)."""
        self._known, self._whole, self._lock = known, whole, Lock()

    @property
    def ready(self) -> int:
        """How many cost nothing to ask for."""
        return int(self._known.shape[1])

    @property
    def is_whole(self) -> bool:
        return self._whole is None

    def of(self, components: Sequence[int]) -> Matrix:
        """(p, len(components))."""
        return (self._known if max(components, default=0) < self.ready else self.whole())[:, components]

    def whole(self) -> Matrix:
        with self._lock:
            if self._whole:
                whole = self._whole()
                # The two routes differ in their last digits, and a number once shown must not change.
                whole[:, : self.ready] = self._known
                self._known, self._whole = whole, None
        return self._known

    def times(self, signs: Callable[[Matrix], Vector]) -> "Weights":
        """Return these with each column multiplied by its entry in signs(columns)."""
        # In this order, so that another thread finishing them in between does no harm.
        partial, known = not self.is_whole, self._known

        def whole() -> Matrix:
            columns = self.whole()
            return np.asarray(columns * signs(columns))

        return Weights(known * signs(known), whole if partial else None)
