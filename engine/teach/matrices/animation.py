"""The animation of a linear map: paths from the identity to a matrix, their timing, and the scene."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations, product
from math import acos, cos, pi
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.text import Text, number
from engine.teach.matrices import exact
from engine.teach.matrices.exact import NEGLIGIBLE, TOLERANCE
from engine.teach.matrices.expressions import Factors, evaluate_matrix, format_product, multiplied
from engine.teach.matrices.formatting import degrees, format_direction, format_series
from engine.teach.matrices.rotations import Rotation, conformal_scale, oriented_svd, rotation_of
from engine.teach.matrices.settings import MatrixSettings, Mode
from engine.teach.matrices.spectrum import Spectrum, spectrum_of

# With a worse-conditioned eigenbasis P, the stage P⁻¹ would throw everything out of view.
MAX_CONDITION = 1e7
# Seconds. The pause at a collapse is long enough to read its note.
STAGE_SECONDS, SHORTEST_LEG = 2.0, 0.4
PAUSE, PAUSE_AT_COLLAPSE, PAUSE_AT_END = 0.35, 1.8, 1.2


class Interpolation(NamedTuple):
    """A continuous path from the identity to one matrix. `spectrum` is given if the path is linear."""

    at: Callable[[float], Matrix]
    spectrum: Spectrum | None = None


class PathStage(NamedTuple):
    """One factor of a product or decomposition: its symbol, what it does, and its path."""

    symbol: str
    title: Text
    move: Interpolation


class Collapse(NamedTuple):
    """A time at which the animated matrix loses rank."""

    time: float
    rank: int
    # The factor that is being applied, and its eigenvalue whose eigenvectors are mapped to zero.
    symbol: str
    value: float
    # Whether that factor's determinant is negative, so that no path could have avoided a collapse.
    forced: bool


@dataclass(frozen=True, eq=False)
class MatrixPath:
    """A continuous path from the identity to `end`. Time runs from 0 to 1, shared equally by the stages."""

    stages: tuple[PathStage, ...]
    end: Matrix

    def at(self, time: float) -> Matrix:
        if time <= 0:
            return np.eye(len(self.end))
        if time >= 1:
            return self.end
        index = self.stage_at(time)
        return self.stages[index].move.at(time * len(self.stages) - index) @ self._starts[index]

    def stage_at(self, time: float) -> int:
        """A boundary between two stages belongs to the earlier one."""
        return min(max(int(np.ceil(time * len(self.stages) - TOLERANCE)) - 1, 0), len(self.stages) - 1)

    def is_singular(self, time: float) -> bool:
        return any(time == at or (time > at and value == 0) for at, _, _, value, _ in self.collapses)

    @cached_property
    def _starts(self) -> list[Matrix]:
        starts = [np.eye(len(self.end))]
        for stage in self.stages[:-1]:
            starts.append(stage.move.at(1) @ starts[-1])
        return starts

    @cached_property
    def collapses(self) -> tuple[Collapse, ...]:
        """Linear interpolation scales an eigenvector by 1 − t + tλ, which is zero at t = 1 / (1 − λ)."""
        found, size = [], len(self.end)
        rank = size
        for index, ((symbol, _, (at, spectrum)), start) in enumerate(
            zip(self.stages, self._starts, strict=True)
        ):
            if spectrum is None:
                continue
            for space in reversed([space for space in spectrum.spaces if space.value <= 0]):
                t, left = 1 / (1 - space.value), size - space.dimension
                if rank < size:
                    # The map is singular already, and the vanishing direction may lie outside its image.
                    forward = at(t)
                    noise = 1e3 * exact.ROUNDING * max(np.abs(forward).max(), 1) * np.abs(start).max()
                    left = int(np.linalg.matrix_rank(forward @ start, tol=noise))
                if left < rank:
                    time = (index + t) / len(self.stages)
                    found.append(Collapse(time, left, symbol, space.value, spectrum.determinant < 0))
                    rank = left if space.value == 0 else rank
        return tuple(found)


def linear_interpolation(matrix: Matrix, spectrum: Spectrum) -> Interpolation:
    """Interpolate (1 − t) I + t A, which keeps every eigenvector on its line."""
    identity = np.eye(len(matrix))
    return Interpolation(lambda t: (1 - t) * identity + t * matrix, spectrum)


def polar_interpolation(matrix: Matrix, determinant: float) -> Interpolation:
    """Interpolate the factors of the polar decomposition A = R S, which keeps the determinant positive.

    Shoemake and Duff (1992), Matrix animation and polar decomposition, Graphics Interface.
    """
    left, singular, right = oriented_svd(matrix, determinant, len(matrix))
    rotation = rotation_of(left @ right.T)
    return Interpolation(lambda t: rotation.matrix(t) @ (right * (1 - t + t * singular)) @ right.T)


def _default_interpolation(matrix: Matrix, spectrum: Spectrum) -> Interpolation:
    stays_on_lines = spectrum.symmetric or (
        not spectrum.complex_pair and all(space.value > 0 for space in spectrum.spaces)
    )
    if spectrum.determinant > 0 and (conformal_scale(matrix) or not stays_on_lines):
        return polar_interpolation(matrix, spectrum.determinant)
    return linear_interpolation(matrix, spectrum)


def direct_path(factors: Factors, spectrum: Spectrum) -> MatrixPath:
    """The rightmost factor acts first. `spectrum` is that of the product."""
    moves = {
        label: _default_interpolation(matrix, spectrum if len(factors) == 1 else spectrum_of(matrix))
        for label, matrix in dict(factors).items()
    }
    stages = [
        PathStage(label, Text("Apply {name}", name=label), moves[label]) for label, _ in reversed(factors)
    ]
    return MatrixPath(tuple(stages), multiplied(factors))


def svd_path(matrix: Matrix, spectrum: Spectrum) -> MatrixPath:
    left, singular, right = oriented_svd(matrix, spectrum.determinant, spectrum.rank)
    stages = (
        _rotation_stage("Vᵀ", rotation_of(right.T)),
        _scaling_stage("Σ", singular.tolist()),
        _reflection_stage("U", left) if spectrum.determinant < 0 else _rotation_stage("U", rotation_of(left)),
    )
    return MatrixPath(stages, matrix)


def eigen_path(matrix: Matrix, spectrum: Spectrum) -> MatrixPath:
    """A = P D P⁻¹. A complex pair is a rotation-scaling block of D (the real Jordan form)."""
    if spectrum.defective:
        raise InputError(Text("This matrix is defective (not diagonalisable), so it plays directly."))
    if spectrum.complex_pair:
        basis, middle = _real_jordan_basis(spectrum)
        onto_axes = Text("Map the invariant plane onto the x and y axes")
    else:
        basis, middle = _eigenbasis(spectrum)
        onto_axes = Text("Map the eigenvectors onto the axes")
    if np.linalg.cond(basis) > MAX_CONDITION:
        raise InputError(Text("The eigenvectors are nearly dependent, so this plays directly."))
    forward = polar_interpolation(np.linalg.inv(basis).astype(float), 1 / float(np.linalg.det(basis)))
    back = Interpolation(lambda t: forward.at(1 - t) @ basis)
    return MatrixPath(
        (PathStage("P⁻¹", onto_axes, forward), middle, PathStage("P", Text("Map the axes back"), back)),
        matrix,
    )


def _rotation_stage(symbol: str, rotation: Rotation) -> PathStage:
    angle = degrees(rotation.angle)
    title = Text("Rotate by {angle}", angle=angle)
    if rotation.axis is not None and rotation.angle > NEGLIGIBLE:
        title = Text("Rotate by {angle} about {axis}", angle=angle, axis=format_direction(rotation.axis, 2))
    return PathStage(symbol, title, Interpolation(rotation.matrix))


def _reflection_stage(symbol: str, orthogonal: Matrix) -> PathStage:
    """An orthogonal matrix of determinant −1 reverses one direction, and in space may rotate about it."""
    identity = np.eye(len(orthogonal))
    directions = np.linalg.svd(orthogonal + identity)[2]
    normal = directions[-1]
    mirror = identity - 2 * np.outer(normal, normal)
    reflect, rotation = linear_interpolation(mirror, spectrum_of(mirror)), rotation_of(orthogonal @ mirror)
    if rotation.axis is None:
        title = Text("Reflect in the line through {line}", line=format_direction(directions[0], 2))
    elif rotation.angle > NEGLIGIBLE:
        title = Text(
            "Rotate by {angle} about {axis} and reflect along it",
            angle=degrees(rotation.angle),
            axis=format_direction(rotation.axis, 2),
        )
    else:
        title = Text("Reflect in the plane normal to {normal}", normal=format_direction(normal, 2))
    move = Interpolation(lambda t: rotation.matrix(t) @ reflect.at(t), reflect.spectrum)
    return PathStage(symbol, title, move)


def _scaling_stage(symbol: str, factors: Sequence[float]) -> PathStage:
    diagonal = np.diag(factors)
    title = Text("Scale the axes by {factors}", factors=format_series(factors))
    return PathStage(symbol, title, linear_interpolation(diagonal, spectrum_of(diagonal)))


def _eigenbasis(spectrum: Spectrum) -> tuple[Matrix, PathStage]:
    """Of all orders and signs of the eigenvectors, take the right-handed one nearest to the axes."""
    vectors = np.hstack([space.basis for space in spectrum.spaces])
    values = [space.value for space in spectrum.spaces for _ in range(space.multiplicity)]
    size = len(values)
    choices = [
        (vectors[:, order] * signs, order)
        for order in permutations(range(size))
        for signs in product((1, -1), repeat=size)
    ]
    basis, order = max(choices, key=lambda choice: (np.linalg.det(choice[0]) > 0, choice[0].trace()))
    return basis, _scaling_stage("D", [values[index] for index in order])


def _real_jordan_basis(spectrum: Spectrum) -> tuple[Matrix, PathStage]:
    assert spectrum.complex_pair
    value, plane = spectrum.complex_pair
    if np.linalg.det(plane[:2]) < 0:
        value, plane = value.conjugate(), plane * [1, -1]
    # Any rotation within the plane gives as good a basis: take the one nearest to the axes.
    plane = plane @ Rotation(float(np.arctan2(plane[0, 1] - plane[1, 0], plane[:2].trace()))).matrix()
    rotation, scale = Rotation(float(np.angle(value))), abs(value)
    words = {"angle": degrees(rotation.angle), "scale": number(scale)}
    if not spectrum.spaces:
        move = Interpolation(lambda t: rotation.matrix(t) * (1 - t + t * scale))
        return plane, PathStage("D", Text("Rotate by {angle} and scale by {scale}", **words), move)
    along, _, axis = spectrum.spaces[0]
    basis = np.hstack([plane, axis])
    basis[:, 2] *= np.sign(np.linalg.det(basis))
    stretch = _scaling_stage("D", [scale, scale, along]).move
    spin = Rotation(rotation.angle, np.eye(3)[2])
    title = Text("Rotate by {angle}, scale x and y by {scale} and z by {along}", along=number(along), **words)
    return basis, PathStage(
        "D", title, Interpolation(lambda t: spin.matrix(t) @ stretch.at(t), stretch.spectrum)
    )


class Timeline:
    """Maps seconds of playback to time on a path: it eases between stops and pauses at each."""

    def __init__(self, path: MatrixPath) -> None:
        count, collapses = len(path.stages), {collapse.time for collapse in path.collapses}
        # The start, the end of each stage, and each collapse.
        self.stops = sorted({index / count for index in range(count + 1)} | collapses)
        # The seconds at which it leaves the first stop, reaches the second, leaves the second, and so on.
        self._seconds = [PAUSE]
        for start, end in pairwise(self.stops):
            self._seconds.append(self._seconds[-1] + max((end - start) * count * STAGE_SECONDS, SHORTEST_LEG))
            pause = PAUSE_AT_END if end == 1 else PAUSE_AT_COLLAPSE if end in collapses else PAUSE
            self._seconds.append(self._seconds[-1] + pause)
        self.duration = self._seconds[-1]

    def time_at(self, seconds: float) -> float:
        leg, paused = divmod(int(np.searchsorted(self._seconds, seconds, "right")) - 1, 2)
        if paused or leg >= len(self.stops) - 1:
            return self.stops[min(leg + 1, len(self.stops) - 1)]
        leaves, arrives = self._seconds[2 * leg : 2 * leg + 2]
        eased = (1 - cos(pi * (seconds - leaves) / (arrives - leaves))) / 2
        return self.stops[leg] + eased * (self.stops[leg + 1] - self.stops[leg])

    def seconds_at(self, time: float) -> float:
        """Invert `time_at`. At a stop, return the end of its pause."""
        if time >= 1:
            return self.duration
        leg = int(np.searchsorted(self.stops, time, "right")) - 1
        eased = (time - self.stops[leg]) / (self.stops[leg + 1] - self.stops[leg])
        leaves, arrives = self._seconds[2 * leg : 2 * leg + 2]
        return leaves + (arrives - leaves) * acos(1 - 2 * eased) / pi

    def next_stop(self, time: float, direction: int) -> float:
        ahead = [stop for stop in self.stops[::direction] if (stop - time) * direction > 0]
        return ahead[0] if ahead else time


@dataclass(frozen=True, eq=False)
class MatrixScene:
    """An evaluated expression: its factors, their product, its spectrum and the path that is animated."""

    factors: Factors
    matrix: Matrix
    spectrum: Spectrum
    path: MatrixPath
    mode: Mode
    # Why the path is not of the kind that was asked for.
    fallback: Text | None = None

    @property
    def size(self) -> int:
        return len(self.matrix)

    @property
    def key(self) -> object:
        """Scenes with equal keys look the same."""
        return [(label, matrix.tolist()) for label, matrix in self.factors], self.mode, str(self.fallback)

    @cached_property
    def is_conformal(self) -> bool:
        """Whether the map preserves angles, so that circles stay circles."""
        return conformal_scale(self.matrix) > 0

    @cached_property
    def name(self) -> str:
        return format_product(self.factors)

    @cached_property
    def operator(self) -> str:
        """The name as it is written in front of a vector."""
        return f"({self.name})" if set(self.name) & set(" /*^") else self.name

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.path)

    @cached_property
    def svd(self) -> tuple[Matrix, Vector, Matrix]:
        return oriented_svd(self.matrix, self.spectrum.determinant, self.spectrum.rank)

    @cached_property
    def swapped(self) -> tuple[str, Matrix] | None:
        """The same factors in the opposite order, if that is another expression."""
        backwards = self.factors[::-1]
        if format_product(backwards) == self.name:
            return None
        try:
            return format_product(backwards), multiplied(backwards)
        except InputError:
            return None

    @property
    def order_matters(self) -> bool:
        if self.swapped is None:
            return False
        return bool(np.abs(self.swapped[1] - self.matrix).max() > TOLERANCE * np.abs(self.matrix).max())

    @cached_property
    def pole(self) -> Vector:
        """The sphere's axis: the first one-dimensional eigenspace, which for a rotation is its axis."""
        lines = [space.basis[:, 0] for space in self.spectrum.spaces if space.dimension == 1]
        return lines[0] if lines else np.eye(3)[2]

    def determinant_at(self, time: float) -> float:
        if time >= 1:
            return self.spectrum.determinant
        return 0.0 if self.path.is_singular(time) else float(np.linalg.det(self.path.at(time)))

    def axes_at(self, time: float) -> Matrix:
        """Return the semi-axes of the image of the unit circle or sphere, as columns, longest first."""
        now = self.path.at(time)
        # A circle has no axes of its own, so follow those of the end for as long as they are axes.
        carried = now @ self.svd[2]
        overlaps = carried.T @ carried
        if np.abs(overlaps - np.diag(overlaps.diagonal())).max() <= NEGLIGIBLE * overlaps.max():
            return carried
        right = np.linalg.svd(now)[2].T
        return np.asarray(now @ (right * np.where((right * self.svd[2]).sum(axis=0) < 0, -1, 1)))


def scene_of(settings: MatrixSettings) -> MatrixScene:
    factors = evaluate_matrix(settings.expression, settings.values)
    matrix = multiplied(factors)
    spectrum = spectrum_of(matrix)
    fallback = None
    if settings.mode != "direct":
        try:
            path = (svd_path if settings.mode == "svd" else eigen_path)(matrix, spectrum)
            return MatrixScene(factors, matrix, spectrum, path, settings.mode)
        except InputError as error:
            fallback = error.message
    return MatrixScene(factors, matrix, spectrum, direct_path(factors, spectrum), "direct", fallback)
