"""Rotations, and the singular value decomposition as a turn, a stretch and a turn."""

from itertools import product
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix, Vector

_ROUND = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.array([np.cos(_ROUND), np.sin(_ROUND)])


class Turn(NamedTuple):
    # In radians: anticlockwise, in space as seen from the tip of the axis.
    angle: float
    # A unit vector, or None in the plane.
    axis: Vector | None = None

    def matrix(self, share: float = 1.0) -> Matrix:
        cosine, sine = np.cos(share * self.angle), np.sin(share * self.angle)
        if self.axis is None:
            return np.array([[cosine, -sine], [sine, cosine]])
        x, y, z = self.axis
        crossing = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return np.asarray(
            cosine * np.eye(3) + sine * crossing + (1 - cosine) * np.outer(self.axis, self.axis)
        )


def turn_of(rotation: Matrix) -> Turn:
    skew = (rotation - rotation.T) / 2
    if len(rotation) == 2:
        return Turn(float(np.arctan2(skew[1, 0] + 0.0, rotation.trace() / 2)))
    # The skew part also gives the axis, but it vanishes at a half turn.
    axis = np.linalg.svd(rotation - np.eye(3))[2][-1]
    axis = axis * np.sign(axis[np.abs(axis).argmax()])
    angle = float(np.arctan2(axis @ skew[[2, 0, 1], [1, 2, 0]] + 0.0, (rotation.trace() - 1) / 2))
    return Turn(abs(angle), axis if angle >= 0 else -axis)


def even_scale(matrix: Matrix) -> float:
    """Return the factor by which a map that keeps all angles multiplies lengths; 0 for any other map."""
    stretches = np.linalg.svd(matrix, compute_uv=False)
    return float(stretches.mean()) if stretches[0] - stretches[-1] <= 1e-12 * stretches[0] else 0.0


def signed_svd(matrix: Matrix, determinant: float, rank: int) -> tuple[Matrix, Vector, Matrix]:
    """Return U, s and V with A = U diag(s) Vᵀ. U and V are rotations, so the last of s carries any flip."""
    size = len(matrix)
    left, stretches, right = np.linalg.svd(matrix)
    right = right.T
    if rank and (scale := even_scale(matrix)):
        left, right = matrix / scale, np.eye(size)
    for rotation in (left, right):
        rotation[:, -1] *= np.sign(np.linalg.det(rotation))
    stretches[rank:] = 0
    if rank == size:
        # The smallest is the one that rounding harms most, and the determinant is exact.
        stretches[-1] = determinant / stretches[:-1].prod()
    choices = [np.array(signs) for signs in product((1, -1), repeat=size) if np.prod(signs) > 0]
    shortest = max(choices, key=lambda signs: float(signs @ (left.diagonal() + right.diagonal())))
    return left * shortest, stretches, right * shortest
