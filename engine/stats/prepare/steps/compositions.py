"""Steps for parts of a whole: `clr`, `replace-zeros` and `hellinger`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_parallel
from engine.core.notices import InputError
from engine.core.recipe import StepSettings
from engine.core.text import Text
from engine.stats.prepare.steps.base import NumericStep, StepInput, Worked
from engine.stats.prepare.steps.rows import cellwise, row_means

# The share of the detection limit that distorts covariances least (Martín-Fernández and others, 2003).
SHARE_OF_LIMIT = 0.65
PURPOSE = Text("Parts of a whole")


@dataclass(frozen=True, eq=False)
class RowShares(NumericStep):
    """A step that divides each row by its total. A missing part counts with its usual share of that."""

    normalises = True
    function = '''
def shares(x, known):
    """Divide each row by its total, in which a missing part has its usual share."""
    usual = known.mean().fillna(0)
    totals = x.sum(axis=1) * usual.sum() / (x.notna() * usual).sum(axis=1)
    return x.div(totals.where(totals > 0, 1), axis=0)
'''

    means: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        return replace(self, means=np.nan_to_num(row_means(x.T)))

    def totals(self, x: Matrix) -> Vector:
        """(n, p) -> (n,). A row of zeros, which a permutation can make, has the total 1."""
        totals = x.sum(axis=1)
        part = x[holed := np.isnan(totals)]
        with np.errstate(invalid="ignore", divide="ignore"):
            totals[holed] = np.nansum(part, axis=1) * self.means.sum() / (~np.isnan(part) @ self.means)
        return np.where((totals > 0) & (totals < np.inf), totals, 1)

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, {"t_i": self.totals(row[None])[0]}

    def check(self, given: StepInput) -> None:
        given.refuse_negative()
        given.refuse_rows_of_zeros()


class Hellinger(RowShares):
    """The square roots of each row's shares: Legendre and Gallagher (2001), Oecologia 129."""

    purpose = PURPOSE
    title, formula = "Hellinger", r"\sqrt{\frac{$x}{$t_i}}"
    explanation = Text(
        "Each abundance becomes the square root of its share of the row's total t. Sites then do not look "
        "alike merely because they lack the same species."
    )
    source = (
        "Legendre, P. and Gallagher, E. D. (2001). Ecologically meaningful transformations for ordination "
        "of species data. Oecologia, 129, 271–280."
    )

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(lambda x, totals: np.sqrt(x / totals), x, self.totals(x))

    def code(self) -> str:
        return "np.sqrt(shares($x, $known))"

    def sentence(self) -> Text:
        return Text("Abundances were Hellinger-transformed (Legendre and Gallagher, 2001).")


@dataclass(frozen=True, eq=False)
class CentredLogRatio(NumericStep):
    """Aitchison (1983), Biometrika 70. A missing part counts with its usual ratio to the others."""

    purpose = PURPOSE
    title, formula = Text("centred log-ratios"), r"\text{ln}(\frac{$x}{$g_i})"
    explanation = Text(
        "Each part is compared with its row's geometric mean g. Parts of a whole must fall when another "
        "rises, but their ratios are free."
    )
    source = (
        "Aitchison, J. (1983). Principal component analysis of compositional data. Biometrika, 70(1), 57–65."
    )
    normalises = True
    function = '''
def clr(x, known):
    """Centred log-ratios (Aitchison, 1983). A missing part has its usual ratio to the others."""
    usual = np.log(known).mean().fillna(0)
    return np.log(x).sub((np.log(x) - usual).mean(axis=1) + usual.mean(), axis=0)
'''

    # The mean logarithm of each part, less the mean of those.
    usual: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        parts = in_parallel(lambda part: row_means(np.log(x.T[part])), blocks(*x.T.shape))
        means = np.nan_to_num(np.concatenate(parts))
        return replace(self, usual=means - means.mean())

    def _centres(self, logs: Matrix) -> Vector:
        centres: Vector = logs.mean(axis=1)
        holed = np.isnan(centres)
        centres[holed] = row_means(logs[holed] - self.usual)
        return centres

    def apply(self, x: Matrix) -> Matrix:
        logs = cellwise(np.log, x)
        logs -= self._centres(logs)[:, None]
        return logs

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, {"g_i": np.exp(self._centres(np.log(row[None])))[0]}

    def code(self) -> str:
        return "clr($x, $known)"

    def sentence(self) -> Text:
        return Text("The parts were replaced by their centred log-ratios (Aitchison, 1983).")

    def check(self, given: StepInput) -> None:
        given.refuse_negative()
        if (bad := given.lows == 0).any():
            steps = StepSettings("replace-zeros"), given.settings
            raise InputError(
                Text(
                    "A zero has no log-ratio: {cells}. The step replace-zeros can come first.",
                    cells=given.cells(given.x == 0),
                ),
                given.replacing(Text("Replace the zeros"), *steps, otherwise=given.without_columns(bad)),
            )


@dataclass(frozen=True, eq=False)
class ReplaceZeros(NumericStep):
    """Martín-Fernández and others (2003), with a column's least positive value as its detection limit."""

    purpose = PURPOSE
    title, formula = Text("replace zeros"), rf"\text{{max}}($x, {SHARE_OF_LIMIT} × $d_j)"
    explanation = Text(
        "A zero becomes 65% of its variable's smallest positive value d, so that it has a logarithm."
    )
    source = (
        "Martín-Fernández, J. A., Barceló-Vidal, C. and Pawlowsky-Glahn, V. (2003). Dealing with zeros and "
        "missing values in compositional data sets using nonparametric imputation. Mathematical Geology, "
        "35(3), 253–278."
    )

    limits: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        limits = x.min(axis=0, where=x > 0, initial=np.inf)
        # In a fold, a rare part can have nothing but zeros.
        return replace(self, limits=np.where(limits < np.inf, limits, limits.min()))

    def apply(self, x: Matrix) -> Matrix:
        return np.where(x == 0, SHARE_OF_LIMIT * self.limits, x)

    def worked(self, row: Vector, column: int) -> Worked:
        return ("$x", {}) if row[column] else (f"{SHARE_OF_LIMIT} × $d_j", {"d_j": self.limits[column]})

    def code(self) -> str:
        limits = "$known[$known > 0].min().pipe(lambda least: least.fillna(least.min()))"
        return f"$x.mask($x == 0, {SHARE_OF_LIMIT} * {limits}, axis=1)"

    def sentence(self) -> Text:
        return Text(
            "Zeros were replaced by 65% of their variable's smallest positive value "
            "(Martín-Fernández and others, 2003)."
        )

    def check(self, given: StepInput) -> None:
        given.refuse_negative()
