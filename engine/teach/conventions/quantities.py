"""The many figures that tools print for one PCA, each with one component to a column."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import Text
from engine.teach.conventions.candidates import Fit

# What the rows of a quantity are. A series has only one.
Family = Literal["series", "variables", "rows"]


@dataclass(frozen=True, eq=False)
class Setting:
    """A fit under the divisors n - ddof for standard deviations, and n - covariance_ddof for covariances."""

    fit: Fit
    ddof: int
    covariance_ddof: int

    @property
    def squares(self) -> Vector:
        """Other tools also print the components of no variance."""
        fit = self.fit
        return np.pad(fit.squares, (0, fit.width - len(fit.squares))) * fit.stretch(self.ddof) ** 2

    @property
    def eigenvalues(self) -> Vector:
        return self.squares / (self.fit.count - self.covariance_ddof)

    @property
    def shares(self) -> Vector:
        return self.squares / float(self.squares.sum())

    @property
    def deviations(self) -> Vector:
        return np.sqrt(self.eigenvalues[: self.fit.weights.shape[1]])

    @property
    def scores(self) -> Matrix:
        return self.fit.scores * self.fit.stretch(self.ddof)

    @property
    def singular(self) -> Vector:
        return np.sqrt(self.fit.squares[: self.fit.weights.shape[1]])


@dataclass(frozen=True, eq=False)
class Quantity:
    name: Text
    family: Family
    of: Callable[[Setting], Matrix]
    # How it relates to what Eigenlab shows. None where it is the very same thing.
    remark: Text | None = None
    # Whether it changes sign with its component.
    signed: bool = False


EIGENVALUES = Quantity(Text("eigenvalues"), "series", lambda s: s.eigenvalues)
WEIGHTS = Quantity(Text("weights (unit eigenvectors)"), "variables", lambda s: s.fit.weights, signed=True)
SCORES = Quantity(Text("scores"), "rows", lambda s: s.scores, signed=True)
# What Eigenlab itself shows of each family.
PLAIN = {quantity.family: quantity for quantity in (EIGENVALUES, WEIGHTS, SCORES)}

QUANTITIES = (
    EIGENVALUES,
    Quantity(
        Text("standard deviations"),
        "series",
        lambda s: np.sqrt(s.eigenvalues),
        Text("Standard deviations were given for variances: square them to get the eigenvalues."),
    ),
    Quantity(Text("shares of the variance"), "series", lambda s: s.shares),
    Quantity(Text("percentages of the variance"), "series", lambda s: 100 * s.shares),
    Quantity(Text("running shares of the variance"), "series", lambda s: np.cumsum(s.shares)),
    Quantity(Text("running percentages of the variance"), "series", lambda s: 100 * np.cumsum(s.shares)),
    Quantity(
        Text("singular values"),
        "series",
        lambda s: np.sqrt(s.squares),
        Text("Square a singular value, and divide it as the covariances are divided, to get the eigenvalue."),
    ),
    Quantity(
        Text("sums of squares"),
        "series",
        lambda s: s.squares,
        Text("The cross-products were never divided by n or n-1, so the eigenvalues are that much larger."),
    ),
    WEIGHTS,
    Quantity(
        Text("loadings"),
        "variables",
        lambda s: s.fit.weights * s.deviations,
        Text("These loadings are the weights times the square root of the eigenvalue."),
        signed=True,
    ),
    Quantity(
        Text("correlations with the components"),
        "variables",
        lambda s: s.fit.weights * s.singular / np.maximum(s.fit.lengths, 1e-300)[:, None],
        Text("Each is a loading divided by the standard deviation of its variable."),
        signed=True,
    ),
    Quantity(
        Text("score coefficients"),
        "variables",
        lambda s: s.fit.weights / s.deviations,
        Text("Score coefficients, as in SPSS, are the weights divided by the square root of the eigenvalue."),
        signed=True,
    ),
    Quantity(
        Text("contributions"),
        "variables",
        lambda s: 100 * s.fit.weights**2,
        Text("A contribution is a squared weight, in per cent."),
    ),
    SCORES,
    Quantity(
        Text("standardised scores"),
        "rows",
        lambda s: s.scores / s.deviations,
        Text("The scores were divided by their standard deviation, as SPSS and whiten=True do."),
        signed=True,
    ),
    Quantity(
        Text("left singular vectors"),
        "rows",
        lambda s: s.fit.scores / s.singular,
        Text("They are the U of an SVD: multiply each by its singular value to get the scores."),
        signed=True,
    ),
)
MISREAD_SCORES = Quantity(
    Text("wrongly computed scores"),
    "rows",
    SCORES.of,
    Text(
        "The eigenvectors were read by row instead of by column: the data were multiplied by the transpose "
        "of the eigenvector matrix. These are not principal component scores."
    ),
)
