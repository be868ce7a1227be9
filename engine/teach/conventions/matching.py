"""The quantities that PCA programs print, and the alignment of pasted numbers with each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.text import Text
from engine.teach.conventions.candidates import CandidateFit, indices_of
from engine.teach.conventions.pasted import NumberBlock

# What the rows of a quantity are. A series has only one.
Family = Literal["series", "variables", "rows"]
# With fewer significant digits than this, numbers can agree by chance.
CONVINCING_DIGITS = 6
# The relative error allowed, for a tool that works in single precision.
TOLERANCE = 2e-6
# Components out of order are looked for among so many of the first.
FIRST_FEW = 10
# The most lines of a summary table, and the most variables for which Z Wᵀ is tried.
MOST_SERIES, MOST_MISREAD = 9, 30


@dataclass(frozen=True, eq=False)
class FitWithDivisors:
    """A fit under the divisors n - ddof for standard deviations, and n - covariance_ddof for covariances."""

    fit: CandidateFit
    ddof: int
    covariance_ddof: int

    @property
    def squares(self) -> Vector:
        """Other tools also print the components of no variance."""
        fit = self.fit
        return np.pad(fit.squares, (0, fit.width - len(fit.squares))) * fit.ddof_factor(self.ddof) ** 2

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
        return self.fit.scores * self.fit.ddof_factor(self.ddof)

    @property
    def singular(self) -> Vector:
        return np.sqrt(self.fit.squares[: self.fit.weights.shape[1]])


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something that PCA programs print, and how to compute it, with one component to a column."""

    name: Text
    family: Family
    of: Callable[[FitWithDivisors], Matrix]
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
    Quantity(Text("cumulative shares of the variance"), "series", lambda s: np.cumsum(s.shares)),
    Quantity(Text("cumulative percentages of the variance"), "series", lambda s: 100 * np.cumsum(s.shares)),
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
TRANSPOSED_SCORES = Quantity(
    Text("wrongly computed scores"),
    "rows",
    SCORES.of,
    Text(
        "The eigenvectors were read by row instead of by column: the data were multiplied by the transpose "
        "of the eigenvector matrix. These are not principal component scores."
    ),
)


@dataclass(frozen=True, eq=False)
class Match:
    """A block of pasted numbers aligned with one quantity of a candidate PCA."""

    quantity: Quantity
    # With one component to a column.
    block: NumberBlock
    expected: Matrix
    # What each row and each column of the block stands for, and the sign that each column has.
    rows: Indices
    components: Indices
    signs: Vector
    # Whether the paste has one component to a row.
    across: bool = False

    @cached_property
    def exact(self) -> bool:
        """Whether each number is right to its last digit."""
        sizes = np.abs(self.expected).max(axis=0)
        # What is zero in theory comes out as rounding error, and its root as rather more.
        tolerance = np.where(sizes > 0, TOLERANCE * sizes, 1e-7 * sizes.max())
        return bool(
            (np.abs(self.block.values - self.expected) <= 0.5001 * self.block.units + tolerance).all()
        )

    @cached_property
    def error(self) -> float:
        """The largest difference, as a share of the size of its column."""
        sizes = np.abs(self.expected).max(axis=0)
        sizes = np.maximum(sizes, 0.01 * sizes.max() or 1)
        return float((np.abs(self.block.values - self.expected) / sizes).max())


def best_matches(block: NumberBlock, setting: FitWithDivisors) -> list[Match]:
    """Return the exact match of a block, or those of its lines (a summary table), or the nearest miss."""
    misses = []
    for match in _all_matches(block, setting):
        if match.exact:
            return [match]
        misses.append(match)
    for table in (block, block.transposed()):
        if 1 < len(table.values) <= MOST_SERIES:
            lines = [table.line(row) for row in range(len(table.values))]
            found = [next((m for m in _all_matches(line, setting) if m.exact), None) for line in lines]
            matches = [match for match in found if match and match.quantity.family == "series"]
            if sum(match.block.digits for match in matches) >= CONVINCING_DIGITS and lines[0].values.size > 1:
                return matches
    return [min(misses, key=lambda match: match.error)] if misses else []


def _all_matches(block: NumberBlock, setting: FitWithDivisors) -> Iterator[Match]:
    is_vector = 1 in block.values.shape
    upright = block.transposed() if len(block.values) == 1 else block
    transposed = upright.transposed()
    for quantity in QUANTITIES:
        if quantity.family == "series":
            if is_vector:
                yield from _alignments(transposed, quantity, quantity.of(setting)[None], setting, False)
        elif block.values.size > 1:
            computed = quantity.of(setting)
            yield from _alignments(upright, quantity, computed, setting, False)
            yield from _alignments(transposed, quantity, computed, setting, True)
    if block.digits >= CONVINCING_DIGITS:
        yield from _transposed_scores(upright, setting)


def _alignments(
    block: NumberBlock, quantity: Quantity, computed: Matrix, setting: FitWithDivisors, across: bool
) -> Iterator[Match]:
    height, width = block.values.shape
    if height > len(computed) or width > setting.fit.width:
        return
    # A component of no variance may point anywhere.
    width = min(width, computed.shape[1])
    # Rows that bear the names of variables may come in any order.
    named = indices_of(block.labels, setting.fit.features) if quantity.family == "variables" else None
    rows = np.array(named or range(height))
    block, computed = NumberBlock(block.values[:, :width], block.units[:, :width]), computed[rows]
    orders: list[Indices] = [np.arange(width)]
    if block.digits >= CONVINCING_DIGITS:
        orders.append(_nearest_columns(block.values, computed[:, : max(width, FIRST_FEW)], quantity.signed))
    for order in orders:
        if len(set(order.tolist())) == width:
            agreement = np.einsum("ij,ij->j", block.values, computed[:, order])
            signs = np.where(quantity.signed & (agreement < 0), -1.0, 1.0)
            yield Match(quantity, block, computed[:, order] * signs, rows, order, signs, across)


def _nearest_columns(values: Matrix, computed: Matrix, signed: bool) -> Indices:
    if len(values) == 1 and not signed:
        # Several go by rank, since rounding can make two small eigenvalues equal.
        ranks = np.argsort(np.argsort(-values[0], kind="stable"))
        return ranks if len(ranks) > 1 else np.asarray(np.abs(computed - values).argmin(axis=1))
    products = values.T @ computed
    distances = np.square(computed).sum(axis=0) - 2 * (np.abs(products) if signed else products)
    return np.asarray(distances.argmin(axis=1))


def _transposed_scores(block: NumberBlock, setting: FitWithDivisors) -> Iterator[Match]:
    """Scores made as Z Wᵀ in place of Z W. The signs of W's columns are unknown, and are solved for."""
    fit, (height, width) = setting.fit, block.values.shape
    if not (max(width, 2) <= fit.width == fit.weights.shape[1] <= MOST_MISREAD and height <= len(fit.scaled)):
        return
    scaled = fit.scaled[:height] * fit.ddof_factor(setting.ddof)
    # eigh leaves the smallest component first.
    for weights in (fit.weights, fit.weights[:, ::-1]):
        terms = (scaled[:, None, :] * weights[:width]).reshape(-1, fit.width)
        signs = np.sign(np.linalg.lstsq(terms, block.values.ravel())[0])
        expected = (terms @ signs).reshape(height, width)
        yield Match(TRANSPOSED_SCORES, block, expected, np.arange(height), np.arange(width), np.ones(width))
