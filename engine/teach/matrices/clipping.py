"""Cutting lines and shapes down to the view. Qt misdraws, slowly, what reaches far outside its picture."""

import numpy as np

from engine.core.arrays import Matrix, Vector


def clipped_pieces(starts: Matrix, ends: Matrix, low: Vector, high: Vector) -> Matrix:
    """Return the parts inside a box, as rows of x1, y1, x2, y2: two of (2, n) -> (m, 4)."""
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
    cut = [np.clip(starts[:, seen] + share[seen] * along[:, seen], low, high) for share in (enter, leave)]
    return np.vstack(cut).T


def clipped_polygon(corners: Matrix, low: Vector, high: Vector) -> Matrix:
    """Cut along each side of the box in turn: (2, n) -> (2, m)."""
    for axis, bound, way in ((0, low[0], 1), (0, high[0], -1), (1, low[1], 1), (1, high[1], -1)):
        inside = (corners[axis] - bound) * way >= 0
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
