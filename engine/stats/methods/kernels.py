"""Kernels, and the components of their centred matrix: exact, or by the Nyström approximation."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import KernelCenterer

from engine.core.arrays import Matrix, Vector, blocks, in_parallel, sample_of
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.text import Text
from engine.stats.methods.settings import MethodSettings
from engine.stats.pca.solver import SIGN_TOLERANCE, signs

LANDMARKS = 500
# Past this many rows, only the leading eigenvalues are worked out, unless some may be negative.
WHOLE_SPECTRUM_ROWS = 500
# Below this share of the largest, an eigenvalue is rounding error.
NULL_SHARE = 1e-10


@dataclass(frozen=True)
class Kernel:
    """Under scikit-learn's names."""

    kernel: str
    gamma: float
    degree: int
    coef0: float

    @property
    def may_be_indefinite(self) -> bool:
        return self.kernel == "sigmoid" or (self.kernel == "poly" and self.coef0 < 0)

    def __call__(self, rows: Matrix, others: Matrix | None = None) -> Matrix:
        constants = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        with np.errstate(over="ignore", invalid="ignore"), config_context(assume_finite=True):
            likeness: Matrix = pairwise_kernels(rows, others, self.kernel, filter_params=True, **constants)
        if self.kernel == "poly" and not max(likeness.max(), -likeness.min()) < 1e140:
            raise InputError(Text("The polynomial kernel overflows: lower its degree or widen it."))
        return likeness


@dataclass(frozen=True, eq=False)
class KernelModel:
    kernel: Kernel
    landmarks: Matrix
    # A row's scores are its likeness to the landmarks times `mixture`, less `shift`.
    mixture: Matrix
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
            scores[rows] = self.kernel(x[rows], self.landmarks) @ self.mixture - self.shift

        in_parallel(place, blocks(len(x), len(self.landmarks), at_least=1024), progress)
        return scores

    def turned(self, axes: Matrix) -> "KernelModel":
        return replace(self, mixture=self.mixture @ axes, shift=self.shift @ axes)


def kernel_for(x: Matrix, settings: MethodSettings) -> Kernel:
    """By default gamma is 1 / total variance, so that a typical pair of rows has the RBF likeness e⁻²."""
    centred = x if settings.centre else x - x.mean(axis=0)
    variance = max(float(np.einsum("ij,ij->", centred, centred)) / (len(x) - 1), 1e-200)
    gamma = settings.gamma or 1 / (variance * settings.width**2)
    return Kernel(settings.kernel, gamma, settings.degree, settings.offset)


def leaning(x: Matrix, scores: Matrix) -> Vector:
    """Return the ±1 that makes each component rise with the sum of the variables, as a PCA's does.

    The usual rule, that the largest score is positive, would flip the picture back and forth under a slider.
    """
    units = scores / np.linalg.norm(scores, axis=0)
    lean = x.sum(axis=1) @ units / np.linalg.norm(x)
    return np.where(np.abs(lean) > SIGN_TOLERANCE, np.sign(lean), signs(units, "largest"))


def fit_exact(x: Matrix, kernel: Kernel, leading: int) -> tuple[KernelModel, Matrix]:
    """Return the model with up to `leading` components, and the scores of these rows."""
    likeness = kernel(x)
    means, rounding = likeness.mean(axis=0), 1e-14 * len(x) * float(np.abs(likeness.diagonal()).max())
    total, negative, dropped = float(np.trace(likeness) - means.sum()), np.zeros(0), 0
    if len(x) <= WHOLE_SPECTRUM_ROWS or kernel.may_be_indefinite:
        # KernelPCA refuses to go as far as a negative eigenvalue, so it is told where to stop.
        spectrum = np.linalg.eigvalsh(KernelCenterer().fit_transform(likeness))[::-1]
        zero = max(NULL_SHARE * np.abs(spectrum).max(), rounding)
        positive, negative = spectrum[spectrum > zero], spectrum[spectrum < -zero]
        total, dropped, leading = float(positive.sum()), len(x) - len(positive), min(leading, len(positive))
    if total <= rounding:
        raise _no_structure()
    solver = "arpack" if len(x) > max(WHOLE_SPECTRUM_ROWS, 10 * leading) else "dense"
    estimator = KernelPCA(leading, kernel="precomputed", eigen_solver=solver, random_state=0, copy_X=False)
    values = estimator.fit(likeness).eigenvalues_
    values = values[values > max(NULL_SHARE * values[0], rounding)]
    if not len(values):
        raise _no_structure()
    vectors = estimator.eigenvectors_[:, : len(values)]
    vectors = vectors * leaning(x, vectors)
    # With columns that sum to zero, the mixture centres each new row's likenesses by itself.
    mixture = (vectors - vectors.mean(axis=0)) / np.sqrt(values)
    model = KernelModel(kernel, x, mixture, means @ mixture, values, total, negative, dropped)
    return model, vectors * np.sqrt(values)


def fit_nystrom(
    x: Matrix, kernel: Kernel, leading: int, seed: int, progress: Progress = no_progress
) -> tuple[KernelModel, Matrix]:
    """Describe each row by its likeness to a few landmark rows, then take the PCA of that."""
    basis = _landmark_basis(x, kernel, seed)
    placed = basis.project(x, progress)
    mean = placed.mean(axis=0)
    placed -= mean
    values, axes = np.linalg.eigh(placed.T @ placed)
    kept = np.flatnonzero(values > max(NULL_SHARE * values[-1], 1e-14 * len(x) * mean @ mean))[::-1][:leading]
    if not len(kept):
        raise _no_structure()
    scores = placed @ axes[:, kept]
    flips = leaning(x, scores)
    model = replace(basis, shift=basis.shift + mean, eigenvalues=values[kept])
    model = replace(model, total=float(values.sum()), basis=len(values))
    return model.turned(axes[:, kept] * flips), scores * flips


def _landmark_basis(x: Matrix, kernel: Kernel, seed: int) -> KernelModel:
    if kernel.may_be_indefinite:
        # Nystroem would count a negative eigenvalue as a positive one of the same size.
        basis = fit_exact(x[sample_of(len(x), LANDMARKS, seed)], kernel, LANDMARKS)[0]
        # Weak components are mixed up with the negative ones, and would blow up.
        strong = basis.eigenvalues >= min(-0.05 * basis.negative.min(initial=0), basis.eigenvalues[0])
        return basis.turned(np.eye(len(strong))[:, strong])
    # The longest row is the first to overflow, which Nystroem would not explain.
    kernel(x[[np.einsum("ij,ij->i", x, x).argmax()]])
    features = Nystroem(**vars(kernel), n_components=LANDMARKS, random_state=seed).fit(x)
    none = np.zeros(0)
    return KernelModel(
        kernel, features.components_, features.normalization_.T, np.zeros(LANDMARKS), none, 0, none, 0
    )


def _no_structure() -> InputError:
    return InputError(
        Text("This kernel leaves no positive eigenvalue: try another width, offset or kind of kernel.")
    )
