"""Single vectors under a linear map: snapping to eigenvectors, power iteration and spiral trajectories."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.present.charts.camera import Camera
from engine.teach.matrices.exact import NEGLIGIBLE, TOLERANCE
from engine.teach.matrices.rotations import Rotation
from engine.teach.matrices.spectrum import ComplexPair, Eigenspace, Spectrum

# Radians per key press.
PROBE_STEP = float(np.radians(3))
# A unit vector with a smaller squared length on screen is seen end on, and snapping to it would jump.
END_ON = 0.04
# A vector snaps by at most this fraction of its length, or a short one would stick to every line.
MAX_SNAP = 0.3


def eigenspace_of(spectrum: Spectrum, vector: Vector) -> Eigenspace | None:
    """Return the eigenspace that contains a nonzero vector, if one does."""
    length = np.linalg.norm(vector)
    distances = [np.linalg.norm(vector - space.basis @ (vector @ space.basis)) for space in spectrum.spaces]
    on_one = length and distances and min(distances) <= NEGLIGIBLE * length
    return spectrum.spaces[int(np.argmin(distances))] if on_one else None


def snap_to_eigenspace(spectrum: Spectrum, vector: Vector, camera: Camera, radius: float) -> Vector | None:
    """Return the nearest eigenvector on screen, if it is within `radius`. Lines are preferred to planes."""
    seen, near = camera.flatten(vector), []
    for space in spectrum.spaces:
        if space.dimension == 1:
            line = camera.flatten(space.basis[:, 0])
            if line @ line < END_ON:
                continue
            candidate = space.basis[:, 0] * (seen @ line) / (line @ line)
            distance = float(np.linalg.norm(camera.flatten(candidate) - seen))
        elif space.dimension < len(vector):
            candidate = space.basis @ (vector @ space.basis)
            distance = float(np.linalg.norm(candidate - vector))
        else:
            continue
        if distance <= min(radius, MAX_SNAP * np.linalg.norm(seen)):
            near.append((space.dimension, distance, candidate))
    return min(near, key=lambda found: found[:2])[2] if near else None


def snapped_probe(
    spectrum: Spectrum, point: Vector, camera: Camera, radius: float, step: float
) -> Vector | None:
    """Snap to an eigenvector, preferring one whose entries are multiples of `step`."""
    found = snap_to_eigenspace(spectrum, point, camera, radius)
    if found is None:
        return None
    neat = np.array(snap_to_grid(found, step))
    same = eigenspace_of(spectrum, neat) is eigenspace_of(spectrum, found)
    return neat if same and np.linalg.norm(neat - found) <= radius else found


def line_image(matrix: Matrix, direction: Vector) -> Vector:
    """Return the unit vector along the image of a line: `direction` itself, if that is where it is."""
    image = matrix @ direction
    off_line = np.linalg.norm(image - direction * (image @ direction))
    if off_line <= NEGLIGIBLE * np.abs(matrix).max():
        return direction
    return np.asarray(image / np.linalg.norm(image) * (1 if image @ direction >= 0 else -1))


def angle_arc(vector: Vector, image: Vector) -> Matrix | None:
    """Return the shorter arc of unit vectors from a vector's line to its image: (n, points)."""
    if not (vector.any() and image.any()):
        return None
    start = vector / np.linalg.norm(vector) * (1 if vector @ image >= 0 else -1)
    chord = np.linspace(start, image / np.linalg.norm(image), 24).T
    return np.asarray(chord / np.linalg.norm(chord, axis=0))


def rotated_probe(spectrum: Spectrum, probe: Vector, camera: Camera, direction: int) -> Vector:
    """Rotate a vector one step about the line of sight, stopping on any eigenvector that it would pass."""
    rotated = Rotation(direction * PROBE_STEP, camera.axes[2] if len(probe) == 3 else None).matrix() @ probe
    radius = 0.55 * PROBE_STEP * float(np.linalg.norm(camera.flatten(probe)))
    snapped = snap_to_eigenspace(spectrum, rotated, camera, radius)
    start = eigenspace_of(spectrum, probe)
    stuck = snapped is not None and eigenspace_of(spectrum, snapped) is start
    return rotated if snapped is None or stuck else snapped


def unproject(point: Vector, seen: Vector, camera: Camera) -> Vector:
    """Return the point that is drawn at `seen`, at the depth of `point`."""
    return seen if len(point) == 2 else point + (seen - camera.flatten(point)) @ camera.axes[:2]


def snap_to_grid(point: Vector, step: float) -> tuple[float, ...]:
    return tuple(float(f"{round(value / step) * step:.12g}") for value in point.tolist())


def angle_between(first: Vector, second: Vector) -> float:
    """In radians, by Kahan's formula, which unlike the arccosine is accurate near 0 and π."""
    first, second = first * np.linalg.norm(second), second * np.linalg.norm(first)
    return float(2 * np.arctan2(np.linalg.norm(first - second), np.linalg.norm(first + second)))


def orbit(matrix: Matrix, start: Vector, repeats: int) -> tuple[Matrix, Matrix]:
    """Return x, Ax, A²x… as columns, and the same scaled to the length of x. Stops at the zero vector."""
    length = float(np.linalg.norm(start))
    directions, growths = [start], [0.0]
    for _ in range(repeats):
        moved = matrix @ directions[-1]
        stretch, terms = np.linalg.norm(moved), np.abs(matrix) @ np.abs(directions[-1])
        if not stretch > 1e-15 * np.linalg.norm(terms):
            directions.append(0 * start)
            growths.append(0.0)
            break
        directions.append(moved * (length / stretch))
        growths.append(growths[-1] + np.log(stretch / length))
    normalised = np.array(directions).T
    return normalised * np.exp(np.clip(growths, -100, 100)), normalised


def active_eigenvalues(matrix: Matrix, spectrum: Spectrum, start: Vector) -> list[complex]:
    """Return the distinct eigenvalues in whose generalised eigenspaces a vector has a component."""

    def has_component(root: complex) -> bool:
        # Each factor A − λI annihilates the component that belongs to that λ.
        left, bound = start.astype(complex), np.abs(start)
        for other in spectrum.roots:
            if other != root:
                factor = matrix - other * np.eye(len(matrix))
                left, bound = factor @ left, np.abs(factor) @ bound
        return bool(np.abs(left).max() > TOLERANCE * bound.max())

    return list(filter(has_component, dict.fromkeys(spectrum.roots)))


def spiral_through(complex_pair: ComplexPair, point: Vector, turns: float = 1.5) -> Matrix:
    """Return the curve Aᵗx through a point of a complex pair's invariant plane: (n, points)."""
    growth = abs(growth_rate(complex_pair))
    # A steep spiral leaves any view long before it has gone round.
    furthest = min(2 * np.pi * turns, np.pi if growth < NEGLIGIBLE else 5 / growth)
    return _swept(complex_pair, point, -furthest, furthest)


def spiral_from(complex_pair: ComplexPair, start: Vector, repeats: int) -> Matrix:
    """Return the part of that curve that `repeats` iterations cover, up to a size worth drawing."""
    furthest = min(
        repeats * float(np.angle(complex_pair.value)), 8 / max(abs(growth_rate(complex_pair)), NEGLIGIBLE)
    )
    return _swept(complex_pair, start, 0, furthest)


def growth_rate(complex_pair: ComplexPair) -> float:
    """Return the logarithmic growth of the spiral per radian."""
    return float(np.log(abs(complex_pair.value)) / np.angle(complex_pair.value))


def _swept(complex_pair: ComplexPair, point: Vector, start: float, end: float) -> Matrix:
    angles = np.linspace(start, end, 60 + min(int(8 * (end - start)), 500))
    curve = complex(*np.linalg.lstsq(complex_pair.basis, point)[0]) * np.exp(
        (growth_rate(complex_pair) + 1j) * angles
    )
    return np.asarray(complex_pair.basis @ np.array([curve.real, curve.imag]))
