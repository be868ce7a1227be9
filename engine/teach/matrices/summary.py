"""What a map does, in one sentence."""

import numpy as np

from engine.core.arrays import Matrix
from engine.core.text import number, tr
from engine.teach.matrices.spectrum import Eigenspace, Spectrum, upright
from engine.teach.matrices.turns import even_scale, turn_of
from engine.teach.matrices.writing import (
    degrees,
    enumerated,
    is_about,
    written_direction,
    written_normal,
)


def summary(matrix: Matrix, spectrum: Spectrum) -> str:
    if spectrum.rank < len(matrix):
        return _flattening(matrix, spectrum)
    first = spectrum.spaces[0] if spectrum.spaces else None
    if first and first.dimension == len(matrix):
        return _scaling(first)
    if scale := even_scale(matrix):
        return (
            _rotation(matrix / scale, scale)
            if spectrum.determinant > 0
            else _reflection(matrix / scale, scale, spectrum)
        )
    if spectrum.spiral:
        return _spiralling(spectrum)
    if spectrum.defective:
        return _shearing(spectrum)
    factors = enumerated([space.value for space in spectrum.spaces for _ in range(space.repeats)])
    if spectrum.symmetric and spectrum.determinant < 0:
        return tr(
            "Stretches by {factors} along perpendicular lines, which flips space over.", factors=factors
        )
    if spectrum.symmetric:
        return tr("Stretches by {factors} along perpendicular lines.", factors=factors)
    if spectrum.determinant < 0:
        return tr("Stretches by {factors} along slanting lines, which flips space over.", factors=factors)
    return tr("Stretches by {factors} along slanting lines.", factors=factors)


def _flattening(matrix: Matrix, spectrum: Spectrum) -> str:
    if spectrum.rank == 0:
        return tr("Sends every point to the origin.")
    reached = np.linalg.svd(matrix)[0]
    projects = any(is_about(space.value, 1) and space.dimension == spectrum.rank for space in spectrum.spaces)
    if spectrum.rank == 2:
        normal = written_normal(reached)
        if projects:
            return tr("Projects every point onto the plane at right angles to {normal}.", normal=normal)
        return tr("Flattens space onto the plane at right angles to {normal}.", normal=normal)
    line = written_direction(upright(reached[:, 0]))
    if projects:
        return tr("Projects every point onto the line through {line}.", line=line)
    return tr("Flattens everything onto the line through {line}.", line=line)


def _scaling(space: Eigenspace) -> str:
    if is_about(space.value, 1):
        return tr("Leaves every point where it is.")
    if space.value > 0:
        return tr("Scales everything evenly by {scale}.", scale=number(space.value))
    if space.dimension == 2:
        return _rotation(-np.eye(2), -space.value)
    if is_about(space.value, -1):
        return tr("Sends every point to the opposite side of the origin, which flips space over.")
    return tr(
        "Sends every point through the origin and scales by {scale}, which flips space over.",
        scale=number(-space.value),
    )


def _rotation(rotation: Matrix, scale: float) -> str:
    angle, axis = turn_of(rotation)
    words = {"angle": degrees(abs(angle)), "scale": number(scale)}
    if axis is not None:
        words["axis"] = written_direction(axis)
        if is_about(scale, 1):
            return tr("Turns space by {angle} about the axis {axis}.", **words)
        return tr("Turns space by {angle} about the axis {axis}, and scales it by {scale}.", **words)
    if angle < 0:
        if is_about(scale, 1):
            return tr("Turns the plane {angle} clockwise.", **words)
        return tr("Turns the plane {angle} clockwise and scales it by {scale}.", **words)
    if is_about(scale, 1):
        return tr("Turns the plane {angle} anticlockwise.", **words)
    return tr("Turns the plane {angle} anticlockwise and scales it by {scale}.", **words)


def _reflection(mirror: Matrix, scale: float, spectrum: Spectrum) -> str:
    kept = spectrum.spaces[0].basis
    words = {"scale": number(scale), "line": written_direction(kept[:, 0])}
    if len(mirror) == 2:
        if is_about(scale, 1):
            return tr("Reflects the plane in the line through {line}.", **words)
        return tr("Reflects the plane in the line through {line} and scales it by {scale}.", **words)
    if spectrum.spiral:
        words["angle"] = degrees(float(np.angle(spectrum.spiral.value)))
        if is_about(scale, 1):
            return tr("Turns space by {angle} about the axis {line}, and reverses that axis.", **words)
        return tr(
            "Turns space by {angle} about the axis {line}, reverses that axis and scales by {scale}.", **words
        )
    words["normal"] = written_direction(spectrum.spaces[-1].basis[:, 0])
    if is_about(scale, 1):
        return tr("Reflects space in the plane at right angles to {normal}.", **words)
    return tr("Reflects space in the plane at right angles to {normal} and scales it by {scale}.", **words)


def _spiralling(spectrum: Spectrum) -> str:
    assert spectrum.spiral
    scale = abs(spectrum.spiral.value)
    if spectrum.spaces:
        value, _, axis = spectrum.spaces[0]
        return tr(
            "Swirls space round the line through {line}, scaling by {along} along it and {scale} round it.",
            line=written_direction(axis[:, 0]),
            along=number(value),
            scale=number(scale),
        )
    if is_about(scale, 1):
        return tr("Carries every point round an ellipse; no vector stays on its line.")
    if scale > 1:
        return tr(
            "Swirls the plane outwards by a factor of {scale}; no vector stays on its line.",
            scale=number(scale),
        )
    return tr(
        "Swirls the plane inwards by a factor of {scale}; no vector stays on its line.", scale=number(scale)
    )


def _shearing(spectrum: Spectrum) -> str:
    value, repeats, basis = next(space for space in spectrum.spaces if space.dimension < space.repeats)
    words = {"line": written_direction(basis[:, 0]), "scale": number(value)}
    if basis.shape[1] == 2:
        words["normal"] = written_normal(basis)
        if is_about(value, 1):
            return tr("Shears space along the plane at right angles to {normal}, which stays put.", **words)
        return tr("Shears space along the plane at right angles to {normal}, and scales by {scale}.", **words)
    if repeats < len(basis):
        other = next(space.value for space in spectrum.spaces if space.repeats == 1)
        return tr(
            "Shears one plane along {line} and scales it by {scale}, and stretches another line by {other}.",
            other=number(other),
            **words,
        )
    if is_about(value, 1):
        return tr("Shears along the line through {line}, which alone stays put.", **words)
    return tr("Shears along the line through {line}, its only eigenline, and scales by {scale}.", **words)
