"""Drawing any number of points as one image."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices, Matrix
from engine.present.charts.camera import Camera
from engine.present.charts.frame import Frame

Coordinates = NDArray[np.floating[Any]]
Pixels = NDArray[np.uint8]
# A lone point stays this opaque, so that an outlier shows beside a cell of thousands.
FAINTEST = 0.42
_PART = 1 << 15


@dataclass(frozen=True, eq=False)
class Binned:
    """The cell of each point, in a grid that has a border all round for the points out of view."""

    cells: Indices
    columns: int
    rows: int

    def in_view(self) -> NDArray[np.bool_]:
        inside = np.zeros((self.rows + 2, self.columns + 2), bool)
        inside[1:-1, 1:-1] = True
        return inside.ravel().take(self.cells)


def _grid(frame: Frame, cell: float) -> tuple[int, int]:
    return max(round(frame.width / cell), 1), max(round(frame.height / cell), 1)


def _cells_by_part(
    points: Coordinates, frame: Frame, cell: float, camera: Camera | None
) -> Iterator[tuple[slice, Indices]]:
    """Each part's cells last only until the next: they lie in a small buffer that stays in the cache."""
    (columns, rows), kind = _grid(frame, cell), points.dtype
    steps = np.array([[(frame.right - frame.left) / columns], [(frame.bottom - frame.top) / rows]])
    corner, scale = (np.array([[frame.left], [frame.top]]) - steps).astype(kind), (1 / steps).astype(kind)
    turn = camera.axes[:2].astype(kind) if camera and len(points) == 3 else None
    size = min(_PART, points.shape[1])
    positions, wholes = np.empty((2, size), kind), np.empty((2, size), np.int32)
    for start in range(0, points.shape[1], _PART):
        part = points[:, start : start + _PART]
        position, whole = positions[:, : part.shape[1]], wholes[:, : part.shape[1]]
        np.subtract(part if turn is None else np.matmul(turn, part, out=position), corner, out=position)
        position *= scale
        position[0].clip(0, columns + 1, out=position[0])
        position[1].clip(0, rows + 1, out=position[1])
        np.copyto(whole, position, casting="unsafe")
        whole[1] *= columns + 2
        whole[0] += whole[1]
        yield slice(start, start + _PART), whole[0]


def bin_points(points: Matrix, frame: Frame, cell: float, camera: Camera | None = None) -> Binned:
    """Place each point in a grid of cells about `cell` pixels wide: (2 or 3, n) -> (n,)."""
    cells = np.empty(points.shape[1], np.int32)
    for part, found in _cells_by_part(points, frame, cell, camera):
        cells[part] = found
    return Binned(cells, *_grid(frame, cell))


def count_by_colour(
    points: Coordinates, frame: Frame, cell: float, camera: Camera | None, colour_indices: Indices, kinds: int
) -> NDArray[np.int32]:
    """Count each colour's points in each cell in view: -> (kinds, rows, columns)."""
    columns, rows = _grid(frame, cell)
    size = (rows + 2) * (columns + 2)
    counts = np.zeros(kinds * size, np.int32)
    for part, cells in _cells_by_part(points, frame, cell, camera):
        cells += np.multiply(colour_indices[part], size, dtype=np.int32)
        np.add.at(counts, cells.astype(np.intp), np.int32(1))
    return counts.reshape(kinds, rows + 2, -1)[:, 1:-1, 1:-1]


def shade(counts: NDArray[np.int32], colours: Matrix, blend_weights: Matrix) -> Pixels:
    """Mix the colours in each cell: (k, rows, columns), RGB (k, 3), (k,) -> RGBA (rows, columns, 4).

    The weights are how much one point of each colour counts. Giving every group the same total, whatever
    its size, keeps a small group visible inside a large one, and no drawing order can bury either.
    """
    total = counts.sum(axis=0, dtype=np.int32)
    image = np.zeros((total.size, 4), np.uint8)
    occupied = np.flatnonzero(total)
    if len(occupied):
        shares = counts.reshape(len(counts), -1).take(occupied, axis=1).astype(np.float32)
        shares *= (blend_weights / blend_weights.max()).astype(np.float32)[:, None]
        mixed = np.vstack([colours.T, np.ones(len(colours))]).astype(np.float32) @ shares
        depth = np.log(total.ravel()[occupied].astype(np.float32))
        mixed[:3] /= mixed[3]
        mixed[3] = 255 * (FAINTEST + (1 - FAINTEST) * depth / max(float(depth.max()), 1.5))
        image.view(np.uint32)[occupied] = np.ascontiguousarray(mixed.T, np.uint8).view(np.uint32)
    return image.reshape(*total.shape, 4)
