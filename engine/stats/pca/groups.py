"""K-means clusters of the scores, and the contrast between a group of rows and the rest."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel, sample_of
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.table import Levels, is_constant
from engine.core.text import Text, tr
from engine.stats.pca.quality import share
from engine.stats.pca.result import PcaResult

# More clusters than this cannot be told apart in a plot.
MOST_CLUSTERS = 30
# The centres are fitted to a sample of this many rows, which takes about a second.
CLUSTERED_ROWS = 20_000
# A silhouette needs the distance between every two rows, so it is taken on a sample, for the usual counts.
SILHOUETTE_ROWS, SILHOUETTE_COUNTS = 2000, range(2, 9)
# The reference must be quick. With fewer rows than the data it is higher, and so errs towards caution.
REFERENCE_SAMPLES, REFERENCE_ROWS = 10, 300
# Three SDs, not two, because the best of several counts is compared with it.
REFERENCE_SDS = 3


@dataclass(frozen=True, eq=False)
class Contrast:
    """Each variable's mean, in original units, in some rows and in the rest. Vectors are (p,)."""

    inside: Vector
    outside: Vector
    # Their difference, in standard deviations of all the rows. This ranks as a t statistic would.
    effect: Vector

    @property
    def ranked(self) -> Indices:
        return np.argsort(-np.abs(self.effect), kind="stable")


def contrasts(
    result: PcaResult, codes: Indices, count: int, progress: Progress = no_progress
) -> list[Contrast]:
    """Set each of `count` groups against all other rows. `codes` are over the rows used; -1 is in none."""
    length, width = result.values.shape
    bins = codes.astype(np.intp) + 1
    sizes = np.bincount(bins, minlength=count + 1)[1:, None]
    mean, spread, sums = np.empty(width), np.empty(width), np.empty((count, width))

    def summarise(part: slice) -> None:
        columns = result.values.T[part]
        low, high = columns.min(axis=1), columns.max(axis=1)
        mean[part], unit = columns.mean(axis=1), np.where(is_constant(low, high), np.inf, high - low)
        # In shares of the range, so that no square overflows.
        centred = (columns - mean[part, None]) / unit[:, None]
        unit[np.isinf(unit)] = 0
        spread[part] = unit * np.sqrt(np.einsum("ij,ij->i", centred, centred) / (length - 1))
        sums[:, part] = unit * np.array([np.bincount(bins, each, count + 1)[1:] for each in centred]).T

    in_parallel(summarise, blocks(width, length), progress)
    above, below = share(sums, sizes), share(sums, length - sizes)
    effects = (above + below) / np.where(spread > 0, spread, np.inf)
    return list(map(Contrast, mean + above, mean - below, effects))


def contrast(result: PcaResult, selection: Mask, progress: Progress = no_progress) -> Contrast:
    """Contrast the selected rows with the others. `selection` is over the rows of the table."""
    chosen = selection[result.rows]
    if not chosen.any():
        raise InputError(
            Text("Draw round some points, or click a group in the legend, to see what sets them apart.")
        )
    if chosen.all():
        raise InputError(Text("Every row is selected, so there is no other to compare with."))
    return contrasts(result, chosen.astype(np.int8) - 1, 1, progress)[0]


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """The mean silhouette width of k-means for each number of clusters. Vectors are (counts,)."""

    counts: Indices
    widths: Vector
    # The most that can be expected of a single normal cluster with the same variances.
    noise: Vector


def silhouettes(result: PcaResult, seed: int, progress: Progress = no_progress) -> Silhouettes:
    """Return the mean silhouette widths (Rousseeuw 1987) of k-means on the kept scores.

    No fixed width marks real clusters: noise gives over 0.5 on one component, and under 0.2 on five.
    The reference is therefore a parametric bootstrap of one normal cluster (Hennig and Lin 2015).
    """
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    scores, random = result.scores(progress=progress), np.random.default_rng(seed)
    sample = scores[sample_of(len(scores), SILHOUETTE_ROWS, random)] / np.sqrt(result.model.eigenvalues[0])
    distinct = len(np.unique(sample.round(9), axis=0))
    if not (counts := [count for count in SILHOUETTE_COUNTS if count < distinct]):
        raise InputError(Text("A silhouette needs three different rows."))
    shape = REFERENCE_SAMPLES, min(len(sample), REFERENCE_ROWS), sample.shape[1]
    tables = [sample, *random.normal(0, sample.std(axis=0), shape)]
    widths = np.empty((len(tables), len(counts)))
    for index, rows in enumerate(tables):
        progress(index / len(tables))
        for place, count in enumerate(counts):
            labels = KMeans(count, n_init=3 if index else 10, random_state=seed).fit_predict(rows)
            widths[index, place] = silhouette_score(rows, labels)
    noise = widths[1:].mean(axis=0) + REFERENCE_SDS * widths[1:].std(axis=0, ddof=1)
    return Silhouettes(np.array(counts), widths[0], noise.clip(max=1))


def clusters(result: PcaResult, count: int, seed: int, progress: Progress = no_progress) -> Levels:
    """Group the table's rows by k-means (Lloyd 1982) on the kept scores, the largest cluster first."""
    from sklearn.cluster import KMeans

    if not 2 <= count <= MOST_CLUSTERS:
        raise InputError(Text("K-means makes from 2 to {n} clusters.", n=MOST_CLUSTERS))
    scores: Matrix = result.scores(progress=progress) / np.sqrt(result.model.eigenvalues[0])
    sample = scores[sample_of(len(scores), CLUSTERED_ROWS, np.random.default_rng(seed))]
    if len(np.unique(sample.round(9), axis=0)) < count:
        raise InputError(Text("There are too few different rows for {n} clusters.", n=count))
    progress(0.5)
    found = KMeans(count, n_init=10, random_state=seed).fit(sample).predict(scores)
    by_size = np.argsort(np.argsort(-np.bincount(found, minlength=count), kind="stable"))
    codes = np.full(len(result.table), -1, np.int32)
    codes[result.rows] = by_size[found]
    return Levels(codes, cluster_names(count))


def cluster_names(count: int) -> list[str]:
    return [tr("cluster {n}", n=index + 1) for index in range(count)]
