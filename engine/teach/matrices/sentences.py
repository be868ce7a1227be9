"""Words for the parts of a map: its eigenvectors, its collapses, and what it does to one vector."""

import numpy as np

from engine.core.arrays import Vector
from engine.core.text import number, tr, trn
from engine.teach.matrices import exact
from engine.teach.matrices.paths import Collapse
from engine.teach.matrices.scene import Scene
from engine.teach.matrices.spectrum import Eigenspace, Spectrum
from engine.teach.matrices.vectors import angle_between, eigenspace_holding, roots_felt
from engine.teach.matrices.writing import (
    exact_roots,
    is_about,
    listed,
    written_combination,
    written_complex_vector,
    written_direction,
    written_normal,
    written_pair,
    written_vector,
)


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
            "λ = {value}: the plane at right angles to {normal}",
            value=value,
            normal=written_normal(space.basis),
        )
    line = written_direction(space.basis[:, 0])
    if space.repeats > 1:
        return tr("λ = {value}: {line}, one line only", value=value, line=line)
    return tr("λ = {value}: {line}", value=value, line=line)


def eigen_equation(scene: Scene, space: Eigenspace, digits: int = 4) -> str:
    times = "−" * (space.value < 0) if is_about(abs(space.value), 1) else number(space.value, digits)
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
    leaders = [root for root in roots if is_about(abs(root), largest)]
    if largest == 0:
        return tr("Repeated, x soon becomes zero.")
    if any(root.imag for root in leaders):
        if is_about(largest, 1):
            return tr("Repeated, x goes round and round.")
        return tr("Repeated, x spirals outwards.") if largest > 1 else tr("Repeated, x spirals inwards.")
    if len(leaders) > 1:
        return tr("Two eigenvalues are equally large, so repeating settles on no one direction.")
    value = number(leaders[0].real)
    if not is_about(largest, max(map(abs, scene.spectrum.roots))):
        return tr(
            "x has no part in the dominant direction, so it follows the next eigenvalue, {value}.",
            value=value,
        )
    return tr("Repeated, x swings towards the direction of the dominant eigenvalue, {value}.", value=value)
