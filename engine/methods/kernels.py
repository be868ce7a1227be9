"""Kernels, and the components of their centred matrix: exact, or by the Nyström approximation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import eigsh
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import KernelCenterer

from engine.arrays import Matrix, Vector, blocks, in_turn
from engine.methods.folds import sample_rows
from engine.methods.settings import MethodSettings
from engine.notices import InputError
from engine.pca.solver import signs
from engine.progress import Progress, unwatched
from engine.text import Text

LANDMARKS = 500
# Past this many rows, only the leading eigenvalues are worked out.
WHOLE_SPECTRUM_ROWS = 500
# Below this share of the largest, an eigenvalue is rounding error.
NULL_SHARE = 1e-10


@dataclass(frozen=True)
class Kernel:
    """Under scikit-learn's names."""

    metric: str
    gamma: float
    degree: int
    coef0: float

    @property
    def may_be_indefinite(self) -> bool:
        return self.metric == "sigmoid" or (self.metric == "poly" and self.coef0 < 0)

    def __call__(self, rows: Matrix, others: Matrix | None = None) -> Matrix:
        with np.errstate(over="ignore", invalid="ignore"):
            likeness: Matrix = pairwise_kernels(rows, others, filter_params=True, **vars(self))
        if self.metric == "poly" and not np.abs(likeness).max() < 1e140:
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

    def project(self, x: Matrix, progress: Progress = unwatched) -> Matrix:
        """(n, p) -> (n, k)"""
        scores = np.empty((len(x), len(self.shift)), order="F")
        for rows in in_turn(blocks(len(x), len(self.landmarks), at_least=2048), progress):
            scores[rows] = self.kernel(x[rows], self.landmarks) @ self.mixture - self.shift
        return scores

    def turned(self, axes: Matrix) -> "KernelModel":
        return replace(self, mixture=self.mixture @ axes, shift=self.shift @ axes)


def kernel_for(x: Matrix, settings: MethodSettings) -> Kernel:
    """By default gamma is 1 / total variance, so that a typical pair of rows has the RBF likeness e⁻²."""
    mean = x.mean(axis=0)
    variance = (np.einsum("ij,ij->", x, x) - len(x) * mean @ mean) / (len(x) - 1)
    gamma = settings.gamma or 1 / (max(float(variance), 1e-200) * settings.width**2)
    return Kernel(settings.kernel, gamma, settings.degree, settings.offset)


def fit_exact(x: Matrix, kernel: Kernel, leading: int) -> tuple[KernelModel, Matrix]:
    """Return the model with up to `leading` components, and the scores of these rows.

    scikit-learn's KernelPCA gives the same, but refuses a kernel with negative eigenvalues.
    """
    likeness = kernel(x)
    rounding = 1e-14 * len(x) * float(np.abs(likeness.diagonal()).max())
    centring = KernelCenterer().fit(likeness)
    centred = centring.transform(likeness, copy=False)
    whole = len(x) <= max(WHOLE_SPECTRUM_ROWS, 4 * leading) or kernel.may_be_indefinite
    if whole:
        values, vectors = np.linalg.eigh(centred)
    elif np.trace(centred) > rounding:
        values, vectors = eigsh(centred, leading, which="LA", v0=np.random.default_rng(0).normal(size=len(x)))
    else:
        raise _no_structure()
    values, vectors = values[::-1], vectors[:, ::-1]
    zero = max(NULL_SHARE * np.abs(values).max(), rounding)
    positive = values[values > zero]
    if not len(positive):
        raise _no_structure()
    total = float(positive.sum() if whole else np.trace(centred))
    kept = positive[:leading]
    vectors = vectors[:, : len(kept)] * signs(vectors[:, : len(kept)], "largest")
    # With columns that sum to zero, the mixture centres each new row's likenesses by itself.
    mixture = (vectors - vectors.mean(axis=0)) / np.sqrt(kept)
    shift, dropped = centring.K_fit_rows_ @ mixture, len(values) - len(positive) if whole else 0
    model = KernelModel(kernel, x, mixture, shift, kept, total, values[values < -zero], dropped)
    return model, vectors * np.sqrt(kept)


def fit_nystrom(
    x: Matrix, kernel: Kernel, leading: int, seed: int, progress: Progress = unwatched
) -> tuple[KernelModel, Matrix]:
    """Place the rows on every component of a few landmark rows, then take the PCA of that."""
    basis = fit_exact(x[sample_rows(len(x), LANDMARKS, seed)], kernel, LANDMARKS)[0]
    # Weak components of an indefinite kernel are mixed up with the negative ones, and would blow up.
    strong = basis.eigenvalues >= min(-0.05 * basis.negative.min(initial=0), basis.eigenvalues[0])
    basis = basis.turned(np.eye(len(strong))[:, strong])
    placed = basis.project(x, progress)
    mean = placed.mean(axis=0)
    placed -= mean
    values, axes = np.linalg.eigh(placed.T @ placed)
    axes = axes[:, ::-1][:, :leading]
    scores = placed @ axes
    flips = signs(scores / np.linalg.norm(scores, axis=0), "largest")
    model = replace(basis, shift=basis.shift + mean, eigenvalues=values[::-1][:leading], total=values.sum())
    return model.turned(axes * flips), scores * flips


def _no_structure() -> InputError:
    return InputError(
        Text("This kernel leaves no positive eigenvalue: try another width, offset or kind of kernel.")
    )
