"""The scores of a table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import Notice
from engine.core.progress import Progress, no_progress
from engine.core.table import Table
from engine.stats.pca.model import PcaModel
from engine.stats.prepare.steps.matrix import no_rows


@dataclass(frozen=True, eq=False)
class PlacedRows:
    """The rows of a table that have scores."""

    # Their positions in the table, ascending.
    rows: Indices
    # In original units, with any gaps filled: (n, p).
    values: Matrix
    # Which cells of `values` were filled, if any were.
    gaps: Mask | None
    # The values after the model's transform; the same array where there is none.
    inputs: Matrix


@dataclass(frozen=True, eq=False)
class PcaResult:
    """A PCA model with the rows projected on it: those of its own fit, or new ones."""

    model: PcaModel
    table: Table
    # None if the table is a correlation or covariance matrix. Whatever needs rows then gets an InputError.
    placed: PlacedRows | None
    notices: tuple[Notice, ...] = ()
    # Scores are computed on first use: all of them would take as much memory as the table.
    _scores: dict[int, Vector] = field(default_factory=dict, repr=False)

    def require_rows(self) -> PlacedRows:
        if self.placed is None:
            raise no_rows()
        return self.placed

    @property
    def rows(self) -> Indices:
        return self.require_rows().rows

    @property
    def values(self) -> Matrix:
        return self.require_rows().values

    @property
    def gaps(self) -> Mask | None:
        return self.placed.gaps if self.placed else None

    @property
    def inputs(self) -> Matrix:
        return self.require_rows().inputs

    def score_columns(self, components: Sequence[int], progress: Progress = no_progress) -> list[Vector]:
        """Return each component's scores, (n,), without copying them."""
        if new := [component for component in components if component not in self._scores]:
            self._scores.update(zip(new, self.model.project(self.inputs, new, progress).T, strict=True))
        return [self._scores[component] for component in components]

    def scores(self, components: Sequence[int] | None = None, progress: Progress = no_progress) -> Matrix:
        """Return the scores on these components, by default the kept ones: (n, k)."""
        wanted = range(self.model.kept) if components is None else components
        return np.array(self.score_columns(wanted, progress)).T

    def flipping(self, components: Sequence[int]) -> "PcaResult":
        """Flip the sign of these components, in the weights and the scores together."""
        signs = np.where(np.isin(np.arange(self.model.rank), components), -1.0, 1.0)
        if (signs > 0).all():
            return self
        unchanged = {index: scores for index, scores in self._scores.copy().items() if signs[index] > 0}
        model = replace(
            self.model, eigenvectors=self.model.eigenvectors.times(lambda known: signs[: known.shape[1]])
        )
        return replace(self, model=model, _scores=unchanged)

    @cached_property
    def gap_counts(self) -> Indices:
        """How many cells of each row were filled: (n,)."""
        return (
            np.zeros(len(self.rows), np.int32) if self.gaps is None else self.gaps.sum(axis=1, dtype=np.int32)
        )

    @cached_property
    def slots(self) -> Indices:
        """For each row of the table, its index in `rows`, or -1 if it was left out."""
        slots = np.full(len(self.table), -1, np.int32)
        slots[self.rows] = np.arange(len(self.rows), dtype=np.int32)
        return slots

    def aligned(self, values: Vector) -> Vector:
        """Spread one value for each row used over the rows of the table, with NaN for those left out."""
        if len(self.rows) == len(self.table):
            return values
        aligned = np.full(len(self.table), np.nan)
        aligned[self.rows] = values
        return aligned
