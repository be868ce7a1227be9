"""Scaling, fitting and scoring alone, against scikit-learn."""

from functools import partial
from statistics import geometric_mean

from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from engine.core.recipe import Recipe
from engine.io.reader import read_table
from engine.stats.pca.analysis import analyse
from tests.benchmarks.tools import LARGE, Figure, compare, table_file


def ours(table):
    return analyse(table, Recipe(components=10)).score_columns(range(10))


def theirs(values):
    return PCA(10).fit_transform(StandardScaler().fit_transform(values))


def measure():
    figures = []
    for name in LARGE:
        table = read_table(table_file(name))
        values = analyse(table, Recipe()).values
        figures.append(
            compare(f"scale and fit, {name}", partial(ours, table), partial(theirs, values), 1.4, True)
        )
        yield figures[-1]
    means = [
        geometric_mean(getattr(figure, part) for figure in figures) for part in ("ours", "baseline", "share")
    ]
    yield Figure("scale and fit, geometric mean", *means[:2], 3, True, share=means[2])
