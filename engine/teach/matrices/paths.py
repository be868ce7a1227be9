"""The way from the identity to a matrix: directly, factor by factor, or through a decomposition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Text, number
from engine.teach.matrices import exact
from engine.teach.matrices.expressions import Factors, multiplied
from engine.teach.matrices.spectrum import Spectrum, spectrum_of
from engine.teach.matrices.turns import Turn, even_scale, signed_svd, turn_of
from engine.teach.matrices.writing import degrees, enumerated, written_direction

# From how far along, 0 to 1, to the matrix there.
Motion = Callable[[float], Matrix]


class Move(NamedTuple):
    """One matrix's own way from the identity. `spectrum` is given if it is a straight blend."""

    motion: Motion
    spectrum: Spectrum | None = None


class Stage(NamedTuple):
    # The factor that is being applied, and what that does.
    symbol: str
    title: Text
    move: Move


class Collapse(NamedTuple):
    """A moment at which space loses a dimension."""

    time: float
    # How many dimensions are left.
    rank: int
    # The factor that is being applied, and its eigenvalue whose direction has shrunk to nothing.
    symbol: str
    value: float
    # Whether that factor's determinant is negative, so that no path could have avoided a collapse.
    forced: bool


@dataclass(frozen=True, eq=False)
class Path:
    """Time runs from 0 to 1, and each stage has an equal share of it."""

    stages: tuple[Stage, ...]
    end: Matrix

    def at(self, time: float) -> Matrix:
        if time <= 0:
            return np.eye(len(self.end))
        if time >= 1:
            return self.end
        index = self.stage_at(time)
        return self.stages[index].move.motion(time * len(self.stages) - index) @ self._starts[index]

    def stage_at(self, time: float) -> int:
        """A moment between two stages belongs to the one that it ends."""
        return min(max(int(np.ceil(time * len(self.stages) - 1e-12)) - 1, 0), len(self.stages) - 1)

    def is_flat(self, time: float) -> bool:
        return any(time == at or (time > at and value == 0) for at, _, _, value, _ in self.collapses)

    @cached_property
    def _starts(self) -> list[Matrix]:
        starts = [np.eye(len(self.end))]
        for stage in self.stages[:-1]:
            starts.append(stage.move.motion(1) @ starts[-1])
        return starts

    @cached_property
    def collapses(self) -> tuple[Collapse, ...]:
        """A straight blend multiplies an eigenvector by 1 − t + tλ, which is zero at t = 1 / (1 − λ)."""
        found, size = [], len(self.end)
        rank = size
        for index, ((symbol, _, (motion, spectrum)), start) in enumerate(
            zip(self.stages, self._starts, strict=True)
        ):
            if spectrum is None:
                continue
            for space in reversed([space for space in spectrum.spaces if space.value <= 0]):
                share, left = 1 / (1 - space.value), size - space.dimension
                if rank < size:
                    # Space is flat already, and the direction that vanishes may not lie in what is left.
                    there = motion(share)
                    noise = 1e3 * exact.ROUNDING * max(np.abs(there).max(), 1) * np.abs(start).max()
                    left = int(np.linalg.matrix_rank(there @ start, tol=noise))
                if left < rank:
                    time = (index + share) / len(self.stages)
                    found.append(Collapse(time, left, symbol, space.value, spectrum.determinant < 0))
                    rank = left if space.value == 0 else rank
        return tuple(found)


def straight(matrix: Matrix, spectrum: Spectrum) -> Move:
    """Every eigenvector stays on its line."""
    identity = np.eye(len(matrix))
    return Move(lambda share: (1 - share) * identity + share * matrix, spectrum)


def turning(matrix: Matrix, determinant: float) -> Move:
    """Turn and stretch at once, by the polar decomposition. The determinant stays positive."""
    left, stretches, right = signed_svd(matrix, determinant, len(matrix))
    turn = turn_of(left @ right.T)
    return Move(lambda share: turn.matrix(share) @ (right * (1 - share + share * stretches)) @ right.T)


def natural(matrix: Matrix, spectrum: Spectrum) -> Move:
    stays_on_lines = spectrum.symmetric or (
        not spectrum.spiral and all(space.value > 0 for space in spectrum.spaces)
    )
    if spectrum.determinant > 0 and (even_scale(matrix) or not stays_on_lines):
        return turning(matrix, spectrum.determinant)
    return straight(matrix, spectrum)


def direct_path(factors: Factors, spectrum: Spectrum) -> Path:
    """The rightmost factor acts first. `spectrum` is that of the product."""
    moves = {
        label: natural(matrix, spectrum if len(factors) == 1 else spectrum_of(matrix))
        for label, matrix in dict(factors).items()
    }
    stages = [Stage(label, Text("Apply {name}", name=label), moves[label]) for label, _ in reversed(factors)]
    return Path(tuple(stages), multiplied(factors))


def svd_path(matrix: Matrix, spectrum: Spectrum) -> Path:
    left, stretches, right = signed_svd(matrix, spectrum.determinant, spectrum.rank)
    stages = (
        _turn_stage("Vᵀ", turn_of(right.T)),
        _stretch_stage("Σ", stretches.tolist()),
        _turn_stage("U", turn_of(left)),
    )
    return Path(stages, matrix)


def eigen_path(matrix: Matrix, spectrum: Spectrum) -> Path:
    """A = P D P⁻¹. A complex pair gives D a block that turns, so that everything stays real."""
    if spectrum.defective:
        raise InputError(
            Text("This matrix has too few eigenvectors for an eigendecomposition, so it plays directly.")
        )
    if spectrum.spiral:
        basis, middle = _turning_basis(spectrum)
        onto_axes = Text("Carry the plane that turns onto the x and y axes")
    else:
        basis, middle = _eigenbasis(spectrum)
        onto_axes = Text("Carry the eigenvectors onto the axes")
    if np.linalg.cond(basis) > 1e7:
        raise InputError(
            Text("The eigenvectors are too close together to use as axes, so this plays directly.")
        )
    there = turning(np.linalg.inv(basis).astype(float), 1 / float(np.linalg.det(basis)))
    back = Move(lambda share: there.motion(1 - share) @ basis)
    return Path(
        (Stage("P⁻¹", onto_axes, there), middle, Stage("P", Text("Carry the axes back"), back)), matrix
    )


def _turn_stage(symbol: str, turn: Turn) -> Stage:
    title = Text("Turn by {angle}", angle=degrees(turn.angle))
    if turn.axis is not None and turn.angle > 1e-9:
        title = Text(
            "Turn by {angle} about {axis}", angle=degrees(turn.angle), axis=written_direction(turn.axis, 2)
        )
    return Stage(symbol, title, Move(turn.matrix))


def _stretch_stage(symbol: str, factors: Sequence[float]) -> Stage:
    diagonal = np.diag(factors)
    title = Text("Stretch the axes by {factors}", factors=enumerated(factors))
    return Stage(symbol, title, straight(diagonal, spectrum_of(diagonal)))


def _eigenbasis(spectrum: Spectrum) -> tuple[Matrix, Stage]:
    """Of all orders and signs of the eigenvectors, take the right-handed one nearest to the axes."""
    vectors = np.hstack([space.basis for space in spectrum.spaces])
    values = [space.value for space in spectrum.spaces for _ in range(space.repeats)]
    size = len(values)
    choices = [
        (vectors[:, order] * signs, order)
        for order in permutations(range(size))
        for signs in product((1, -1), repeat=size)
    ]
    basis, order = max(choices, key=lambda choice: (np.linalg.det(choice[0]) > 0, choice[0].trace()))
    return basis, _stretch_stage("D", [values[index] for index in order])


def _turning_basis(spectrum: Spectrum) -> tuple[Matrix, Stage]:
    assert spectrum.spiral
    value, plane = spectrum.spiral
    if np.linalg.det(plane[:2]) < 0:
        value, plane = value.conjugate(), plane * [1, -1]
    # Any turn within the plane gives as good a basis: take the one nearest to the axes.
    plane = plane @ Turn(float(np.arctan2(plane[0, 1] - plane[1, 0], plane[:2].trace()))).matrix()
    turn, scale = Turn(float(np.angle(value))), abs(value)
    words = {"angle": degrees(turn.angle), "scale": number(scale)}
    if not spectrum.spaces:
        move = Move(lambda share: turn.matrix(share) * (1 - share + share * scale))
        return plane, Stage("D", Text("Turn by {angle} and scale by {scale}", **words), move)
    along, _, axis = spectrum.spaces[0]
    basis = np.hstack([plane, axis])
    basis[:, 2] *= np.sign(np.linalg.det(basis))
    stretch = _stretch_stage("D", [scale, scale, along]).move
    spin = Turn(turn.angle, np.eye(3)[2])
    title = Text("Turn by {angle}, scale by {scale} and stretch z by {along}", along=number(along), **words)
    return basis, Stage(
        "D", title, Move(lambda share: spin.matrix(share) @ stretch.motion(share), stretch.spectrum)
    )
