"""What a map does, in plain words."""

import numpy as np

from engine.arrays import Matrix, Vector
from engine.text import number, tr, trn
from engine.transforms import exact
from engine.transforms.paths import Collapse
from engine.transforms.scene import Scene
from engine.transforms.spectrum import Eigenspace, Spectrum, upright
from engine.transforms.turns import even_scale, turn_of
from engine.transforms.vectors import angle_between, eigenspace_holding, roots_felt
from engine.transforms.writing import (
    degrees,
    enumerated,
    exact_roots,
    listed,
    written_combination,
    written_complex_vector,
    written_direction,
    written_pair,
    written_vector,
)


def _is(value: float, wanted: float) -> bool:
    return abs(value - wanted) <= 1e-13 * abs(wanted)


def _normal(plane: Matrix) -> str:
    return written_direction(upright(np.cross(plane[:, 0], plane[:, 1])))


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
    projects = any(_is(space.value, 1) and space.dimension == spectrum.rank for space in spectrum.spaces)
    if spectrum.rank == 2:
        normal = _normal(reached)
        if projects:
            return tr("Projects every point onto the plane at right angles to {normal}.", normal=normal)
        return tr("Flattens space onto the plane at right angles to {normal}.", normal=normal)
    line = written_direction(upright(reached[:, 0]))
    if projects:
        return tr("Projects every point onto the line through {line}.", line=line)
    return tr("Flattens everything onto the line through {line}.", line=line)


def _scaling(space: Eigenspace) -> str:
    if _is(space.value, 1):
        return tr("Leaves every point where it is.")
    if space.value > 0:
        return tr("Scales everything evenly by {scale}.", scale=number(space.value))
    if space.dimension == 2:
        return _rotation(-np.eye(2), -space.value)
    if _is(space.value, -1):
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
        if _is(scale, 1):
            return tr("Turns space by {angle} about the axis {axis}.", **words)
        return tr("Turns space by {angle} about the axis {axis}, and scales it by {scale}.", **words)
    if angle < 0:
        if _is(scale, 1):
            return tr("Turns the plane {angle} clockwise.", **words)
        return tr("Turns the plane {angle} clockwise and scales it by {scale}.", **words)
    if _is(scale, 1):
        return tr("Turns the plane {angle} anticlockwise.", **words)
    return tr("Turns the plane {angle} anticlockwise and scales it by {scale}.", **words)


def _reflection(mirror: Matrix, scale: float, spectrum: Spectrum) -> str:
    kept = spectrum.spaces[0].basis
    words = {"scale": number(scale), "line": written_direction(kept[:, 0])}
    if len(mirror) == 2:
        if _is(scale, 1):
            return tr("Reflects the plane in the line through {line}.", **words)
        return tr("Reflects the plane in the line through {line} and scales it by {scale}.", **words)
    if spectrum.spiral:
        words["angle"] = degrees(float(np.angle(spectrum.spiral.value)))
        if _is(scale, 1):
            return tr("Turns space by {angle} about the axis {line}, and reverses that axis.", **words)
        return tr(
            "Turns space by {angle} about the axis {line}, reverses that axis and scales by {scale}.", **words
        )
    words["normal"] = written_direction(spectrum.spaces[-1].basis[:, 0])
    if _is(scale, 1):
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
    if _is(scale, 1):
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
        words["normal"] = _normal(basis)
        if _is(value, 1):
            return tr("Shears space along the plane at right angles to {normal}, which stays put.", **words)
        return tr("Shears space along the plane at right angles to {normal}, and scales by {scale}.", **words)
    if repeats < len(basis):
        other = next(space.value for space in spectrum.spaces if space.repeats == 1)
        return tr(
            "Shears one plane along {line} and scales it by {scale}, and stretches another line by {other}.",
            other=number(other),
            **words,
        )
    if _is(value, 1):
        return tr("Shears along the line through {line}, which alone stays put.", **words)
    return tr("Shears along the line through {line}, its only eigenline, and scales by {scale}.", **words)


def eigenvalues(scene: Scene) -> list[str]:
    """The exact form comes first, where there is one and it says more than the decimals."""
    spectrum = scene.spectrum
    lines = [
        trn("{value}, a root {n} time", "{value}, a root {n} times", repeats, value=number(value))
        if repeats > 1
        else number(value)
        for value, repeats, _ in spectrum.spaces
    ]
    decimals = listed(space.value for space in spectrum.spaces)
    if spectrum.spiral:
        lines.append(decimals := written_pair(spectrum.spiral.value))
    roots = exact_roots(scene.matrix) if scene.size == 2 else ""
    short = (
        all(float(f"{space.value:.4g}") == space.value for space in spectrum.spaces) and not spectrum.spiral
    )
    return (
        [tr("Exactly {roots}", roots=roots), *lines] if roots and roots != decimals and not short else lines
    )


def eigenvectors(spectrum: Spectrum) -> list[str]:
    lines = [_eigenspace(space) for space in spectrum.spaces]
    if spectrum.spiral:
        words = {
            "value": written_pair(spectrum.spiral.value, 3),
            "vector": written_complex_vector(spectrum.spiral.basis),
        }
        lines.append(tr("λ = {value}: none real, only the complex {vector}", **words))
    return lines


def _eigenspace(space: Eigenspace) -> str:
    value = number(space.value)
    if space.dimension == len(space.basis):
        return tr("λ = {value}: every direction", value=value)
    if space.dimension == 2:
        return tr(
            "λ = {value}: the plane at right angles to {normal}", value=value, normal=_normal(space.basis)
        )
    line = written_direction(space.basis[:, 0])
    if space.repeats > 1:
        return tr("λ = {value}: {line}, one line only", value=value, line=line)
    return tr("λ = {value}: {line}", value=value, line=line)


def eigen_equation(scene: Scene, space: Eigenspace, digits: int = 4) -> str:
    times = "" if _is(space.value, 1) else "−" if _is(space.value, -1) else number(space.value, digits)
    return f"{scene.operator}x = {times}x"


def probe_report(scene: Scene, probe: Vector) -> str:
    if not probe.any():
        return tr("The zero vector does not count as an eigenvector.")
    if space := eigenspace_holding(scene.spectrum, probe):
        return tr("x is an eigenvector: {equation}.", equation=eigen_equation(scene, space))
    return tr("{name}x is {angle} off the line of x.", name=scene.operator, angle=probe_gap(scene, probe))


def probe_gap(scene: Scene, probe: Vector) -> str:
    angle = angle_between(probe, scene.matrix @ probe)
    return f"{number(float(np.degrees(min(angle, np.pi - angle))), 2)}°"


def worked(scene: Scene, name: str, vector: Vector) -> str:
    """Write out a product with a vector, as a combination of the columns."""
    image = written_vector(exact.product(scene.matrix, vector))
    return f"{scene.operator}{name} = {written_combination(scene.matrix, vector)} = {image}"


def collapse_headline(collapse: Collapse) -> str:
    if collapse.rank == 0:
        return tr("Everything collapses to a point.")
    return (
        tr("Everything collapses onto a line.") if collapse.rank == 1 else tr("Space collapses onto a plane.")
    )


def collapse_reason(collapse: Collapse) -> str:
    if collapse.value == 0:
        return tr(
            "The determinant is 0: different points land in one place, and no matrix can part them again."
        )
    if collapse.forced:
        return tr(
            "A determinant cannot go from positive to negative without passing 0. "
            "The direction that {name} multiplies by {value} shrinks to nothing, then grows the other way.",
            name=collapse.symbol,
            value=number(collapse.value),
        )
    return tr(
        "Eigenvectors keep to their lines, so a negative eigenvalue takes them through the origin. "
        "The direction that {name} multiplies by {value} shrinks to nothing, then grows the other way.",
        name=collapse.symbol,
        value=number(collapse.value),
    )


def decomposition_note(scene: Scene) -> str:
    if scene.mode == "svd":
        if scene.spectrum.determinant < 0:
            return tr("U and V are kept as turns, so the last stretch is negative and makes the flip.")
        return tr("U and V are turns, and Σ holds the singular values.")
    if scene.spectrum.spiral:
        return tr("The complex pair is a block of D that turns and scales, so that every number is real.")
    return tr("The columns of P are eigenvectors, and D holds their eigenvalues.")


def fate(scene: Scene, start: Vector) -> str:
    """Say where applying the map again and again takes a vector's direction."""
    if not start.any():
        return tr("The zero vector stays where it is.")
    if eigenspace_holding(scene.spectrum, start):
        return tr("Repeated, x never leaves its line.")
    roots = roots_felt(scene.matrix, scene.spectrum, start)
    largest = max(map(abs, roots), default=0)
    leaders = [root for root in roots if _is(abs(root), largest)]
    if largest == 0:
        return tr("Repeated, x soon becomes zero.")
    if any(root.imag for root in leaders):
        if _is(largest, 1):
            return tr("Repeated, x goes round and round.")
        return tr("Repeated, x spirals outwards.") if largest > 1 else tr("Repeated, x spirals inwards.")
    if len(leaders) > 1:
        return tr("Two eigenvalues are equally large, so repeating settles on no one direction.")
    value = number(leaders[0].real)
    if not _is(largest, max(map(abs, scene.spectrum.roots))):
        return tr(
            "x has no part in the dominant direction, so it follows the next eigenvalue, {value}.",
            value=value,
        )
    return tr("Repeated, x swings towards the direction of the dominant eigenvalue, {value}.", value=value)
