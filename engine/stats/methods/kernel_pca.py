"""Kernel PCA (Schölkopf, Smola and Müller 1998): exact, or by the Nyström approximation on many rows."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel, sample_of, take
from engine.core.notices import InputError
from engine.core.parameters import ChoiceParameter, IntegerParameter, RealParameter, Values
from engine.core.progress import Progress, no_progress
from engine.core.text import Text
from engine.stats.methods.base import (
    DIMENSIONS,
    LIMIT,
    Embedding,
    Method,
    MethodModel,
    MethodResult,
    RunContext,
)
from engine.stats.pca.solver import SIGN_TOLERANCE, signs
from engine.stats.validation.data import ScaledRows, TrainingData

KERNEL = ChoiceParameter(
    "kernel",
    Text("Kernel"),
    Text("How the similarity of two rows is measured. RBF suits most tables."),
    "rbf",
    {"rbf": Text("RBF"), "poly": Text("Polynomial"), "sigmoid": Text("Sigmoid")},
)
GAMMA = RealParameter[float | None](
    "gamma",
    Text("Gamma"),
    Text("The kernel's constant itself, in place of the width"),
    None,
    1e-100,
    1e100,
    advanced=True,
)
WIDTH = RealParameter(
    "width",
    Text("Width"),
    Text("The kernel's width, as a multiple of the default. Very wide is much like ordinary PCA."),
    1.0,
    1 / 16,
    16,
    is_factor=True,
    overridden_by=GAMMA.name,
    applies=lambda values: GAMMA.of(values) is None,
)
DEGREE = IntegerParameter(
    "degree",
    Text("Degree"),
    Text("The power in (gamma · x·y + offset) ^ degree"),
    3,
    1,
    10,
    advanced=True,
    applies=lambda values: KERNEL.of(values) == "poly",
)
OFFSET = RealParameter(
    "offset",
    Text("Offset"),
    Text("The constant that is added to gamma · x·y"),
    1.0,
    -1000,
    1000,
    advanced=True,
    applies=lambda values: KERNEL.of(values) != "rbf",
)
CENTRE = ChoiceParameter(
    "centre",
    Text("Centring"),
    Text("Whether each variable's mean is taken off before the kernel"),
    True,
    {True: Text("Centred"), False: Text("Not centred")},
    spelling="--uncentred",
    advanced=True,
    applies=OFFSET.applies,
)
# A kernel matrix of more rows takes seconds to decompose. The approximation is fitted to a sample.
EXACT_ROWS, FITTED_ROWS, LANDMARKS = 3000, 20_000, 500
# At least this many eigenvalues are reported.
LISTED = 10
# Past this many rows, only the leading eigenvalues are worked out, unless some may be negative.
WHOLE_SPECTRUM_ROWS = 500
# Below this share of the largest, an eigenvalue is rounding error.
NULL_SHARE = 1e-10


@dataclass(frozen=True)
class Kernel:
    """A kernel function, under scikit-learn's names."""

    kernel: str
    gamma: float
    degree: int
    coef0: float

    @property
    def may_be_indefinite(self) -> bool:
        return self.kernel == "sigmoid" or (self.kernel == "poly" and self.coef0 < 0)

    def __call__(self, rows: Matrix, others: Matrix | None = None) -> Matrix:
        from sklearn import config_context
        from sklearn.metrics.pairwise import pairwise_kernels

        constants = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        with np.errstate(over="ignore", invalid="ignore"), config_context(assume_finite=True):
            kernel_matrix: Matrix = pairwise_kernels(
                rows, others, self.kernel, filter_params=True, **constants
            )
        if self.kernel == "poly" and not max(kernel_matrix.max(), -kernel_matrix.min()) < 1e140:
            raise InputError(Text("The polynomial kernel overflows: lower its degree or widen it."))
        return kernel_matrix


@dataclass(frozen=True, eq=False)
class KernelMap:
    """The map from rows to the components of a kernel matrix."""

    kernel: Kernel
    landmarks: Matrix
    # A row's scores are its kernel values with the landmarks times `dual_coef`, less `shift`.
    dual_coef: Matrix
    shift: Vector
    # The leading positive eigenvalues of the centred kernel matrix, and the sum of all that are positive.
    eigenvalues: Vector
    total: float
    # Those below zero, falling.
    negative: Vector
    # How many eigenvalues were dropped as zero or negative, where all of them were worked out.
    dropped: int
    # For an approximation, how many features the landmarks gave.
    basis: int = 0

    def project(self, x: Matrix, progress: Progress = no_progress) -> Matrix:
        """(n, p) -> (n, k)"""
        scores = np.empty((len(x), len(self.shift)), order="F")

        def place(rows: slice) -> None:
            scores[rows] = self.kernel(x[rows], self.landmarks) @ self.dual_coef - self.shift

        in_parallel(place, blocks(len(x), len(self.landmarks), at_least=1024), progress)
        return scores

    def rotated(self, axes: Matrix) -> "KernelMap":
        return replace(self, dual_coef=self.dual_coef @ axes, shift=self.shift @ axes)


def _signs(x: Matrix, scores: Matrix) -> Vector:
    """Return the ±1 that makes each component rise with the sum of the variables, as a PCA's does.

    The usual rule, that the largest score is positive, would flip the picture back and forth under a slider.
    """
    units = scores / np.linalg.norm(scores, axis=0)
    lean = x.sum(axis=1) @ units / np.linalg.norm(x)
    return np.where(np.abs(lean) > SIGN_TOLERANCE, np.sign(lean), signs(units, "largest"))


def fit_exact(x: Matrix, kernel: Kernel, leading: int) -> tuple[KernelMap, Matrix]:
    """Return the model with up to `leading` components, and the scores of these rows."""
    from sklearn.decomposition import KernelPCA
    from sklearn.preprocessing import KernelCenterer

    kernel_matrix = kernel(x)
    means, rounding = (
        kernel_matrix.mean(axis=0),
        1e-14 * len(x) * float(np.abs(kernel_matrix.diagonal()).max()),
    )
    total, negative, dropped = float(np.trace(kernel_matrix) - means.sum()), np.zeros(0), 0
    if len(x) <= WHOLE_SPECTRUM_ROWS or kernel.may_be_indefinite:
        # KernelPCA refuses to go as far as a negative eigenvalue, so it is told where to stop.
        spectrum = np.linalg.eigvalsh(KernelCenterer().fit_transform(kernel_matrix))[::-1]
        zero = max(NULL_SHARE * np.abs(spectrum).max(), rounding)
        positive, negative = spectrum[spectrum > zero], spectrum[spectrum < -zero]
        total, dropped, leading = float(positive.sum()), len(x) - len(positive), min(leading, len(positive))
    if total <= rounding:
        raise _no_structure()
    solver = "arpack" if len(x) > max(WHOLE_SPECTRUM_ROWS, 10 * leading) else "dense"
    estimator = KernelPCA(leading, kernel="precomputed", eigen_solver=solver, random_state=0, copy_X=False)
    values = estimator.fit(kernel_matrix).eigenvalues_
    values = values[values > max(NULL_SHARE * values[0], rounding)]
    if not len(values):
        raise _no_structure()
    vectors = estimator.eigenvectors_[:, : len(values)]
    vectors = vectors * _signs(x, vectors)
    # With columns that sum to zero, these centre each new row's kernel values by themselves.
    dual_coef = (vectors - vectors.mean(axis=0)) / np.sqrt(values)
    model = KernelMap(kernel, x, dual_coef, means @ dual_coef, values, total, negative, dropped)
    return model, vectors * np.sqrt(values)


def fit_nystrom(
    x: Matrix, kernel: Kernel, leading: int, seed: int, progress: Progress = no_progress
) -> tuple[KernelMap, Matrix]:
    """Describe each row by its kernel values with a few landmark rows (Williams and Seeger 2001)."""
    basis = _landmark_basis(x, kernel, seed)
    placed = basis.project(x, progress)
    mean = placed.mean(axis=0)
    placed -= mean
    values, axes = np.linalg.eigh(placed.T @ placed)
    kept = np.flatnonzero(values > max(NULL_SHARE * values[-1], 1e-14 * len(x) * mean @ mean))[::-1][:leading]
    if not len(kept):
        raise _no_structure()
    scores = placed @ axes[:, kept]
    flips = _signs(x, scores)
    model = replace(basis, shift=basis.shift + mean, eigenvalues=values[kept])
    model = replace(model, total=float(values.sum()), basis=len(values))
    return model.rotated(axes[:, kept] * flips), scores * flips


def _landmark_basis(x: Matrix, kernel: Kernel, seed: int) -> KernelMap:
    from sklearn.kernel_approximation import Nystroem

    if kernel.may_be_indefinite:
        # Nystroem would count a negative eigenvalue as a positive one of the same size.
        basis = fit_exact(x[sample_of(len(x), LANDMARKS, seed)], kernel, LANDMARKS)[0]
        # Weak components are mixed up with the negative ones, and would blow up.
        strong = basis.eigenvalues >= min(-0.05 * basis.negative.min(initial=0), basis.eigenvalues[0])
        return basis.rotated(np.eye(len(strong))[:, strong])
    # The longest row is the first to overflow, which Nystroem would not explain.
    kernel(x[[np.einsum("ij,ij->i", x, x).argmax()]])
    features = Nystroem(**vars(kernel), n_components=LANDMARKS, random_state=seed).fit(x)
    none = np.zeros(0)
    return KernelMap(
        kernel, features.components_, features.normalization_.T, np.zeros(LANDMARKS), none, 0, none, 0
    )


def _no_structure() -> InputError:
    return InputError(
        Text("This kernel leaves no positive eigenvalue: try another width, offset or kind of kernel.")
    )


@dataclass(frozen=True, eq=False)
class KernelPcaModel(MethodModel):
    """The first `count` components of a kernel map, which was fitted to `fitted_rows` rows."""

    prefix = "KPC"

    map: KernelMap
    count: int
    fitted_rows: int
    # Where the means are left in: the variables that are not constant.
    uncentred: Mask | None

    def transform(self, x: ScaledRows, progress: Progress = no_progress) -> Matrix:
        kept = self.map.rotated(np.eye(len(self.map.shift), self.count))
        return kept.project(_kernel_inputs(x, self.uncentred), progress)

    def embed(self, x: ScaledRows, rows: Indices) -> Embedding:
        return self.embedding(rows, self.transform(x))

    def embedding(self, rows: Indices, scores: Matrix) -> Embedding:
        explained = self.map.eigenvalues[: self.count] / self.map.total
        return Embedding(rows, scores[:, : self.count], self.names(self.count), explained)


def _kernel_inputs(x: ScaledRows, uncentred: Mask | None) -> Matrix:
    return x.matrix if uncentred is None else (take(x.inputs, x.rows) / x.scaler.spread)[:, uncentred]


def _fit(data: TrainingData, values: Values, progress: Progress) -> tuple[KernelPcaModel, Matrix]:
    """Return the model, and the scores of the rows that it was fitted to: all of them, or a sample."""
    uncentred, seed = None if CENTRE.of(values) else ~data.moments.constant, data.recipe.seed
    x, count = _kernel_inputs(data.x, uncentred), DIMENSIONS.of(values)
    # By default gamma is 1 / total variance, so that the RBF kernel of a typical pair of rows is e⁻².
    variance = max(float(np.einsum("ij,ij->", data.x.matrix, data.x.matrix)) / (len(x) - 1), 1e-200)
    gamma = GAMMA.of(values) or 1 / (variance * WIDTH.of(values) ** 2)
    kernel = Kernel(KERNEL.of(values), gamma, DEGREE.of(values), OFFSET.of(values))
    leading = LIMIT.of(values) or max(count, LISTED)
    found, scores = (
        fit_exact(x, kernel, leading)
        if len(x) <= EXACT_ROWS
        else fit_nystrom(x[sample_of(len(x), FITTED_ROWS, seed)], kernel, leading, seed, progress)
    )
    return KernelPcaModel(
        data.preparation, found, min(count, scores.shape[1]), len(scores), uncentred
    ), scores


def fit(data: TrainingData, values: Values, progress: Progress) -> KernelPcaModel:
    return _fit(data, values, progress)[0]


def run(context: RunContext) -> MethodResult[KernelPcaModel]:
    data = context.data
    model, scores = _fit(data.training, context.values, context.step(0, 0.2))
    if len(scores) < len(data.rows):
        sample = model.embedding(data.rows[sample_of(len(data.rows), len(scores), data.recipe.seed)], scores)
        context.publish(lambda: MethodResult(data, model, sample))
        scores = model.transform(data.training.x, context.step(0.2, 1))
    return MethodResult(data, model, model.embedding(data.rows, scores))


METHOD = Method(
    Text("Kernel PCA"),
    Text("PCA of a kernel (similarity) matrix, which can follow curves and rings"),
    "extract",
    "ignores",
    (KERNEL, WIDTH, replace(DIMENSIONS, title=Text("Components")), GAMMA, DEGREE, OFFSET, CENTRE),
    fit,
    run,
)
