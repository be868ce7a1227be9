"""Rotations in 2D and 3D, and the singular value decomposition with a rotation for V."""

from itertools import product
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.teach.matrices.exact import TOLERANCE

_ANGLES = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class Rotation(NamedTuple):
    """A rotation, as an angle and an axis."""

    # In radians: anticlockwise, in space as seen from the tip of the axis.
    angle: float
    # A unit vector, or None in the plane.
    axis: Vector | None = None

    def matrix(self, t: float = 1.0) -> Matrix:
        """Rodrigues' formula. Scaling the angle by `t` is slerp from the identity (Shoemake, 1985)."""
        cosine, sine = np.cos(t * self.angle), np.sin(t * self.angle)
        if self.axis is None:
            return np.array([[cosine, -sine], [sine, cosine]])
        x, y, z = self.axis
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return np.asarray(cosine * np.eye(3) + sine * cross + (1 - cosine) * np.outer(self.axis, self.axis))


def rotation_of(rotation: Matrix) -> Rotation:
    """Return the angle and axis of a rotation matrix, which is its matrix logarithm: (d, d)."""
    skew = (rotation - rotation.T) / 2
    if len(rotation) == 2:
        return Rotation(float(np.arctan2(skew[1, 0] + 0.0, rotation.trace() / 2)))
    # The skew part also gives the axis, but it vanishes at a half turn.
    axis = np.linalg.svd(rotation - np.eye(3))[2][-1]
    axis = axis * np.sign(axis[np.abs(axis).argmax()])
    angle = float(np.arctan2(axis @ skew[[2, 0, 1], [1, 2, 0]] + 0.0, (rotation.trace() - 1) / 2))
    return Rotation(abs(angle), axis if angle >= 0 else -axis)


def conformal_scale(matrix: Matrix) -> float:
    """Return c if the matrix is c times an orthogonal matrix, and otherwise 0."""
    values = np.linalg.svd(matrix, compute_uv=False)
    return float(values.mean()) if np.ptp(values) <= TOLERANCE * values[0] else 0.0


def oriented_svd(matrix: Matrix, determinant: float, rank: int) -> tuple[Matrix, Vector, Matrix]:
    """Return U, s and V with A = U diag(s) Vᵀ and s ≥ 0. V is a rotation, and so is U unless det A < 0."""
    size = len(matrix)
    left, singular, right = np.linalg.svd(matrix)
    right = right.T
    if rank and (scale := conformal_scale(matrix)):
        left, right = matrix / scale, np.eye(size)
    for rotation in (left, right):
        rotation[:, -1] *= np.sign(np.linalg.det(rotation))
    singular[rank:] = 0
    if rank == size:
        # The smallest is the one that rounding harms most, and the determinant is exact.
        singular[-1] = abs(determinant) / singular[:-1].prod()
    if determinant < 0:
        left[:, -1] *= -1
    choices = [np.array(signs) for signs in product((1, -1), repeat=size) if np.prod(signs) > 0]
    shortest = max(choices, key=lambda signs: float(signs @ (left.diagonal() + right.diagonal())))
    return left * shortest, singular, right * shortest
