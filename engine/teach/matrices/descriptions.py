"""Sentences about a linear map: what it does, its eigenvectors, its collapses and its iterates."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import number, tr
from engine.teach.matrices import exact
from engine.teach.matrices.animation import Collapse, MatrixScene
from engine.teach.matrices.formatting import (
    degrees,
    exact_roots,
    format_combination,
    format_complex_vector,
    format_direction,
    format_list,
    format_normal,
    format_pair,
    format_series,
    format_vector,
    is_close,
)
from engine.teach.matrices.rotations import conformal_scale, rotation_of
from engine.teach.matrices.spectrum import ComplexPair, Eigenspace, Spectrum, unit_vector
from engine.teach.matrices.vectors import active_eigenvalues, angle_between, eigenspace_of


def summary(matrix: Matrix, spectrum: Spectrum) -> str:
    """Classify a linear map, and say what it does."""
    if spectrum.rank < len(matrix):
        return _singular(matrix, spectrum)
    first = spectrum.spaces[0] if spectrum.spaces else None
    if first and first.dimension == len(matrix):
        return _scaling(first)
    if scale := conformal_scale(matrix):
        proper = spectrum.determinant > 0
        return _then_scaled(_rotation(matrix / scale) if proper else _reflection(spectrum), scale)
    if spectrum.complex_pair:
        return _spiralling(spectrum, spectrum.complex_pair)
    if spectrum.defective:
        return _shearing(spectrum)
    factors = format_series([space.value for space in spectrum.spaces for _ in range(space.multiplicity)])
    scaling = (
        tr("Scales by {factors} along orthogonal eigenvectors.", factors=factors)
        if spectrum.symmetric
        else tr("Scales by {factors} along non-orthogonal eigenvectors.", factors=factors)
    )
    return f"{scaling} {tr('Reverses orientation.')}" if spectrum.determinant < 0 else scaling


def _then_scaled(sentence: str, scale: float) -> str:
    scaled = tr("Then scales by {scale}.", scale=number(scale))
    return sentence if is_close(scale, 1) else f"{sentence} {scaled}"


def _singular(matrix: Matrix, spectrum: Spectrum) -> str:
    if spectrum.rank == 0:
        return tr("Sends every point to the origin.")
    image = np.linalg.svd(matrix)[0]
    projects = any(is_close(space.value, 1) and space.dimension == spectrum.rank for space in spectrum.spaces)
    if spectrum.rank == 2:
        normal = format_normal(image)
        if projects:
            return tr("Projects every point onto the plane normal to {normal}.", normal=normal)
        return tr("Maps space onto the plane normal to {normal} (rank 2).", normal=normal)
    line = format_direction(unit_vector(image[:, 0]))
    if projects:
        return tr("Projects every point onto the line through {line}.", line=line)
    return tr("Maps every point onto the line through {line} (rank 1).", line=line)


def _scaling(space: Eigenspace) -> str:
    if is_close(space.value, 1):
        return tr("Leaves every point where it is.")
    if space.value > 0:
        return tr("Scales uniformly by {scale}.", scale=number(space.value))
    if space.dimension == 2:
        return _then_scaled(_rotation(-np.eye(2)), -space.value)
    return _then_scaled(tr("Reflects every point through the origin, reversing orientation."), -space.value)


def _rotation(matrix: Matrix) -> str:
    signed, axis = rotation_of(matrix)
    angle = degrees(abs(signed))
    if axis is not None:
        return tr("Rotates space by {angle} about the axis {axis}.", angle=angle, axis=format_direction(axis))
    if signed < 0:
        return tr("Rotates the plane {angle} clockwise.", angle=angle)
    return tr("Rotates the plane {angle} anticlockwise.", angle=angle)


def _reflection(spectrum: Spectrum) -> str:
    first, last = (format_direction(spectrum.spaces[index].basis[:, 0]) for index in (0, -1))
    if len(spectrum.roots) == 2:
        return tr("Reflects the plane in the line through {line}.", line=first)
    if spectrum.complex_pair:
        angle = degrees(float(np.angle(spectrum.complex_pair.value)))
        return tr("Rotates space by {angle} about the axis {axis}, and reverses it.", angle=angle, axis=first)
    return tr("Reflects space in the plane normal to {normal}.", normal=last)


def _spiralling(spectrum: Spectrum, pair: ComplexPair) -> str:
    scale = number(abs(pair.value))
    if spectrum.spaces:
        value, _, axis = spectrum.spaces[0]
        words = {"line": format_direction(axis[:, 0]), "along": number(value), "scale": scale}
        return tr(
            "Spirals about the line through {line}, scaling by {along} along it and {scale} round it.",
            **words,
        )
    if is_close(abs(pair.value), 1):
        return tr("Moves every point along an ellipse; there is no real eigenvector.")
    if abs(pair.value) > 1:
        return tr("Spirals outwards by a factor of {scale}; there is no real eigenvector.", scale=scale)
    return tr("Spirals inwards by a factor of {scale}; there is no real eigenvector.", scale=scale)


def _shearing(spectrum: Spectrum) -> str:
    value, multiplicity, basis = next(
        space for space in spectrum.spaces if space.dimension < space.multiplicity
    )
    line = format_direction(basis[:, 0])
    if basis.shape[1] == 2:
        normal = format_normal(basis)
        return _then_scaled(tr("Shears space along the plane normal to {normal}.", normal=normal), value)
    if multiplicity < len(basis):
        other = next(space.value for space in spectrum.spaces if space.multiplicity == 1)
        words = {"line": line, "scale": number(value), "other": number(other)}
        return tr(
            "Shears one plane along {line} and scales it by {scale}; scales another line by {other}.", **words
        )
    return _then_scaled(tr("Shears along the line through {line}, its only eigenspace.", line=line), value)


def describe_eigenvalues(scene: MatrixScene) -> list[str]:
    """Return a line for each eigenvalue, after the exact form where that says more than the decimals."""
    spectrum = scene.spectrum
    lines = [
        tr("{value} (multiplicity {n})", value=number(value), n=multiplicity)
        if multiplicity > 1
        else number(value)
        for value, multiplicity, _ in spectrum.spaces
    ]
    decimals = format_list(space.value for space in spectrum.spaces)
    if spectrum.complex_pair:
        lines.append(decimals := format_pair(spectrum.complex_pair.value))
    roots = exact_roots(scene.matrix) if scene.size == 2 else ""
    short = not spectrum.complex_pair and all(float(f"{s.value:.4g}") == s.value for s in spectrum.spaces)
    says_more = roots and roots != decimals and not short
    return [tr("Exactly {roots}", roots=roots), *lines] if says_more else lines


def describe_eigenvectors(spectrum: Spectrum) -> list[str]:
    lines = [_eigenspace(space) for space in spectrum.spaces]
    if spectrum.complex_pair:
        value, vector = (
            format_pair(spectrum.complex_pair.value, 3),
            format_complex_vector(spectrum.complex_pair.basis),
        )
        lines.append(tr("λ = {value}: {vector} (complex)", value=value, vector=vector))
    return lines


def _eigenspace(space: Eigenspace) -> str:
    value = number(space.value)
    if space.dimension == len(space.basis):
        return tr("λ = {value}: every direction", value=value)
    if space.dimension == 2:
        return tr("λ = {value}: the plane normal to {normal}", value=value, normal=format_normal(space.basis))
    line = format_direction(space.basis[:, 0])
    if space.multiplicity > 1:
        return tr("λ = {value}: {line} only (defective)", value=value, line=line)
    return tr("λ = {value}: {line}", value=value, line=line)


def eigen_equation(scene: MatrixScene, space: Eigenspace, digits: int = 4) -> str:
    times = "−" * (space.value < 0) if is_close(abs(space.value), 1) else number(space.value, digits)
    return f"{scene.operator}x = {times}x"


def probe_report(scene: MatrixScene, probe: Vector) -> str:
    if not probe.any():
        return tr("The zero vector is not an eigenvector.")
    if space := eigenspace_of(scene.spectrum, probe):
        return tr("x is an eigenvector: {equation}.", equation=eigen_equation(scene, space))
    return tr("{name}x is {angle} off the line of x.", name=scene.operator, angle=probe_angle(scene, probe))


def probe_angle(scene: MatrixScene, probe: Vector) -> str:
    angle = angle_between(probe, scene.matrix @ probe)
    return f"{number(float(np.degrees(min(angle, np.pi - angle))), 2)}°"


def worked_product(scene: MatrixScene, name: str, vector: Vector) -> str:
    """Write out a product with a vector, as a combination of the columns."""
    image = format_vector(exact.product(scene.matrix, vector))
    return f"{scene.operator}{name} = {format_combination(scene.matrix, vector)} = {image}"


def collapse_headline(collapse: Collapse) -> str:
    return [
        tr("Everything collapses to a point."),
        tr("Everything collapses onto a line."),
        tr("Space collapses onto a plane."),
    ][collapse.rank]


def collapse_reason(collapse: Collapse) -> str:
    name, value = collapse.symbol, number(collapse.value)
    if collapse.value == 0:
        return tr("The determinant is 0, so {name} is not invertible.", name=name)
    cause = (
        tr("A determinant cannot change sign without passing through 0.")
        if collapse.forced
        else tr("Eigenvectors stay on their lines, so a negative eigenvalue takes them through the origin.")
    )
    effect = tr(
        "The eigenvector of {name} for λ = {value} shrinks to 0 and reverses.", name=name, value=value
    )
    return f"{cause} {effect}"


def decomposition_note(scene: MatrixScene) -> str:
    if scene.mode == "svd":
        if scene.spectrum.determinant < 0:
            return tr("The determinant is negative, so U includes a reflection. Σ holds the singular values.")
        return tr("U and V are rotations, and Σ holds the singular values.")
    if scene.spectrum.complex_pair:
        return tr("The complex pair is a rotation-scaling block of D, so that every entry is real.")
    return tr("The columns of P are eigenvectors, and D holds their eigenvalues.")


def describe_iterates(scene: MatrixScene, start: Vector) -> str:
    """Describe the limit of power iteration from `start`."""
    if not start.any():
        return tr("The zero vector stays where it is.")
    if eigenspace_of(scene.spectrum, start):
        return tr("The iterates of x stay on its line.")
    roots = active_eigenvalues(scene.matrix, scene.spectrum, start)
    largest = max(map(abs, roots), default=0)
    leaders = [root for root in roots if is_close(abs(root), largest)]
    if largest == 0:
        return tr("The iterates of x reach zero.")
    if any(root.imag for root in leaders):
        if is_close(largest, 1):
            return tr("The iterates of x circle the origin.")
        return tr("The iterates spiral outwards.") if largest > 1 else tr("The iterates spiral inwards.")
    if len(leaders) > 1:
        return tr("Two eigenvalues have the same magnitude, so the direction does not converge.")
    value = number(leaders[0].real)
    if not is_close(largest, max(map(abs, scene.spectrum.roots))):
        return tr("x has no dominant component, so its iterates follow the eigenvalue {value}.", value=value)
    return tr("The direction converges to the dominant eigenvector, with λ = {value}.", value=value)
