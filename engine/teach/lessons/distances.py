"""The concentration of distances between random points as dimensions are added.

Beyer, Goldstein, Ramakrishnan and Shaft (1999), "When is 'nearest neighbor' meaningful?", ICDT.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.text import Text

# A scatter-plot matrix of more than MOST_PAIRED coordinates is too small to see.
POINTS, MOST_DIMENSIONS, MOST_PAIRED = 50, 1000, 20
# The slider's stops.
DIMENSIONS = (*range(1, MOST_PAIRED + 1), 30, 50, 75, 100, 150, 200, 300, 500, 750, MOST_DIMENSIONS)


@lru_cache(maxsize=4)
def _points(draw: int) -> Matrix:
    return np.random.RandomState(draw).random_sample((MOST_DIMENSIONS, POINTS))


@lru_cache(maxsize=128)
def _distances(draw: int, dimensions: int) -> Matrix:
    points = RandomPoints(draw).points(dimensions)
    products = points.T @ points
    squares = np.diag(products)[:, None] + np.diag(products) - 2 * products
    return np.sqrt(np.maximum(squares[~np.eye(POINTS, dtype=bool)], 0)).reshape(POINTS, -1)


@dataclass(frozen=True)
class RandomPoints:
    """Uniform points in a unit cube, seeded by `draw`. A further dimension adds a coordinate to each."""

    draw: int = 0

    def points(self, dimensions: int) -> Matrix:
        """In columns: (dimensions, 50)."""
        if not 1 <= dimensions <= MOST_DIMENSIONS:
            raise InputError(
                Text("A number from {low:g} to {high:g} is needed here.", low=1, high=MOST_DIMENSIONS)
            )
        return _points(self.draw)[:dimensions]

    def distances(self, dimensions: int) -> Matrix:
        """From each point to each of the others: (50, 49)."""
        return _distances(self.draw, dimensions)

    def nearest(self, dimensions: int) -> float:
        """The distance from a point to its nearest neighbour, averaged over the points."""
        return float(self.distances(dimensions).min(axis=1).mean())

    def farthest(self, dimensions: int) -> float:
        return float(self.distances(dimensions).max(axis=1).mean())

    def ratio(self, dimensions: int) -> float:
        return self.nearest(dimensions) / self.farthest(dimensions)

    def histogram(self, dimensions: int) -> tuple[Vector, Vector]:
        """Return the bin edges and relative frequencies of the distances over their mean."""
        distances = self.distances(dimensions)
        counts, edges = np.histogram(distances / distances.mean(), np.linspace(0, 3, 61))
        return edges, counts / distances.size
