"""The shapes that a map transforms, as points in columns; the size of the view; and clipping to it."""

from functools import cache
from itertools import product
from math import ceil, floor, log10

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.teach.matrices.animation import MatrixScene
from engine.teach.matrices.exact import NEGLIGIBLE
from engine.teach.matrices.rotations import CIRCLE
from engine.teach.matrices.settings import MatrixSettings

# Where each of a set of line segments starts and ends: two of (n, segments).
LineSegments = tuple[Matrix, Matrix]

# The margin round what is drawn, and the ratio between successive fitted views.
VIEW_MARGIN, ZOOM_STEP = 1.12, 1.25
SQUARE = np.array([[0.0, 1, 1, 0], [0, 0, 1, 1]])
# An F, which no rotation can make look like its mirror image.
_F = np.array([[0, 1, 1, 2.6, 2.6, 1, 1, 3.2, 3.2, 0], [0, 0, 2, 2, 3, 3, 4, 4, 5, 5]]) / 5
LETTER = _F + np.array([[-1.25], [0.25]])
# In space, a flat letter can be rotated into its mirror image, so it has a foot that sticks out in front.
STANDING_LETTER = np.array([0 * _F[0], _F[0] - 1.25, _F[1]])
FOOT = np.array([[0, 0, 0.5, 0.5], [-1.25, -1.05, -1.05, -1.25], [0, 0, 0, 0]])
CUBE_FACES = [np.insert(SQUARE, axis, side, axis=0) for axis in range(3) for side in (0, 1)]
CUBE = np.array(list(product((0.0, 1.0), repeat=3))).T
_EDGES = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]
CUBE_DIAGONALS = (2 * CUBE[:, 4:] - 1) / np.sqrt(3)
CUBE_EDGES = CUBE[:, [start for start, _ in _EDGES]], CUBE[:, [end for _, end in _EDGES]]


def round_step(at_least: float) -> float:
    """Return the first of 1, 2 or 5 times a power of ten that is as large."""
    power = 10.0 ** floor(log10(at_least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= at_least * (1 - NEGLIGIBLE))


def grid_step(span: float) -> float:
    """Keep to whole numbers for as long as they can be told apart, so that the unit square is a cell."""
    return 1.0 if 3 <= span <= 26 else round_step(span / 12)


def mapped_grid_step(scene: MatrixScene, step: float) -> float:
    """Return a finer step under strong scaling, or only the axes would end up in view."""
    stretch = float(scene.svd[1][0])
    return step if stretch < 10 else round_step(step / stretch)


def line_spacing(matrix: Matrix) -> float:
    """Return how far apart the closest lines of a unit grid of the plane end up."""
    longest = float(np.linalg.norm(matrix, axis=0).max())
    return abs(float(np.linalg.det(matrix / longest))) * longest if longest else 0.0


def multiples(low: float, high: float, step: float) -> Vector:
    return np.arange(ceil(low / step), floor(high / step) + 1, dtype=np.float64) * step


@cache
def grid(lines: int, size: int) -> LineSegments:
    """The lines through the whole numbers up to `lines`, axes left out. In space it is the floor."""
    places = np.delete(np.arange(-lines, lines + 1.0), lines)
    edge = np.full_like(places, lines)
    starts, ends = (np.hstack([[places, way * edge], [way * edge, places]]) for way in (-1, 1))
    return np.pad(starts, ((0, size - 2), (0, 0))), np.pad(ends, ((0, size - 2), (0, 0)))


def joined(curves: list[Matrix]) -> LineSegments:
    return np.hstack([curve[:, :-1] for curve in curves]), np.hstack([curve[:, 1:] for curve in curves])


def _sphere() -> tuple[LineSegments, Matrix]:
    ring, half = CIRCLE[:, ::2], CIRCLE[:, :37:2]
    parallels = [
        np.vstack([ring * np.cos(up), np.full(37, np.sin(up))]) for up in np.radians([-60, -30, 0, 30, 60])
    ]
    meridians = [np.array([x * half[1], y * half[1], half[0]]) for x, y in CIRCLE[:, :72:6].T]
    return joined(parallels + meridians[1:]), meridians[0]


# With its poles on the third axis. One meridian is apart, to be marked so that a spin can be seen.
SPHERE, MERIDIAN = _sphere()


def pole_rotation(pole: Vector) -> Matrix:
    """Return a rotation that takes the third axis to `pole`."""
    first = np.eye(3)[np.abs(pole).argmin()]
    first = first - pole * (first @ pole)
    first /= np.linalg.norm(first)
    return np.column_stack([first, np.cross(pole, first), pole])


def view_radius(scene: MatrixScene, settings: MatrixSettings) -> float:
    """Return the radius that the view must show, in discrete steps so that small edits do not zoom."""
    size = scene.size
    if settings.figure and "figure" in settings.layers:
        # Data may be in any units, so the unit square is not counted.
        shapes = [np.array(settings.figure)]
        least = min(3.0, VIEW_MARGIN * float(np.abs(shapes[0]).max())) or 3.0
    else:
        shapes, least = [SQUARE if size == 2 else CUBE], 3.0 if size == 2 else 2.0
        if "figure" in settings.layers:
            shapes.append(LETTER if size == 2 else STANDING_LETTER)
    if "circle" in settings.layers:
        shapes.append(scene.svd[2])
    if {"probe", "repeat"} & set(settings.layers):
        shapes.append(np.array([settings.probe]).T)
    if "vectors" in settings.layers and settings.vectors:
        shapes.append(np.array(settings.vectors).T)
    points = np.hstack(shapes)
    moved = np.hstack([scene.path.at(stop) @ points for stop in scene.timeline.stops])
    furthest = VIEW_MARGIN * float(np.abs(moved).max() if size == 2 else np.linalg.norm(moved, axis=0).max())
    return float(least * ZOOM_STEP ** ceil(np.log(max(furthest / least, 1)) / np.log(ZOOM_STEP)))


def clip_segments(starts: Matrix, ends: Matrix, low: Vector, high: Vector) -> Matrix:
    """Clip segments to a box (Liang and Barsky, 1984): two of (2, n) -> (m, 4), rows of x1, y1, x2, y2."""
    low, high = low[:, None], high[:, None]
    if ((starts >= low) & (starts <= high) & (ends >= low) & (ends <= high)).all():
        return np.vstack([starts, ends]).T
    # Measuring from the nearer end keeps it in place when the other is 1e20 pixels away.
    swap = np.abs(starts).sum(axis=0) > np.abs(ends).sum(axis=0)
    starts, ends = np.where(swap, ends, starts), np.where(swap, starts, ends)
    along = ends - starts
    safe = np.where(np.abs(along) < 1e-30, 1e-30, along)
    crossings = np.array([(low - starts) / safe, (high - starts) / safe])
    enter = np.maximum(crossings.min(axis=0).max(axis=0), 0)
    leave = np.minimum(crossings.max(axis=0).min(axis=0), 1)
    seen = enter < leave
    cut = [np.clip(starts[:, seen] + t[seen] * along[:, seen], low, high) for t in (enter, leave)]
    return np.vstack(cut).T


def clip_polygon(corners: Matrix, low: Vector, high: Vector) -> Matrix:
    """Clip a polygon to a box (Sutherland and Hodgman, 1974): (2, n) -> (2, m)."""
    for axis, bound, sign in ((0, low[0], 1), (0, high[0], -1), (1, low[1], 1), (1, high[1], -1)):
        inside = (corners[axis] - bound) * sign >= 0
        if inside.all():
            continue
        following = np.roll(corners, -1, axis=1)
        crosses = inside != np.roll(inside, -1)
        inner, outer = np.where(inside, corners, following), np.where(inside, following, corners)
        span = np.where(crosses, outer[axis] - inner[axis], 1)
        cuts = inner + (outer - inner) * np.where(crosses, (bound - inner[axis]) / span, 0)
        cuts[axis] = bound
        both = np.stack([corners, cuts], axis=2).reshape(2, -1)
        corners = both[:, np.column_stack([inside, crosses]).ravel()]
    return np.clip(corners, low[:, None], high[:, None])
