"""Single vectors under a map: snapping them into place, and applying the map to them again and again."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.present.charts.camera import Camera
from engine.teach.matrices.spectrum import Eigenspace, Spectrum, Spiral
from engine.teach.matrices.turns import Turn

# The most that one key turns the probe by.
PROBE_STEP = float(np.radians(3))


def eigenspace_holding(spectrum: Spectrum, vector: Vector) -> Eigenspace | None:
    """The zero vector is no eigenvector."""
    length = np.linalg.norm(vector)
    misses = [np.linalg.norm(vector - space.basis @ (vector @ space.basis)) for space in spectrum.spaces]
    return (
        spectrum.spaces[int(np.argmin(misses))]
        if length and misses and min(misses) <= 1e-9 * length
        else None
    )


def onto_eigenspace(spectrum: Spectrum, vector: Vector, camera: Camera, reach: float) -> Vector | None:
    """Return the eigenvector that looks nearest, if it is within `reach`. Lines win over planes."""
    seen, near = camera.flatten(vector), []
    for space in spectrum.spaces:
        if space.dimension == 1:
            line = camera.flatten(space.basis[:, 0])
            # A line seen almost end on would throw the vector far along it.
            if line @ line < 0.04:
                continue
            candidate = space.basis[:, 0] * (seen @ line) / (line @ line)
            miss = float(np.linalg.norm(camera.flatten(candidate) - seen))
        elif space.dimension < len(vector):
            candidate = space.basis @ (vector @ space.basis)
            miss = float(np.linalg.norm(candidate - vector))
        else:
            continue
        if miss <= min(reach, 0.3 * np.linalg.norm(seen)):
            near.append((space.dimension, miss, candidate))
    return min(near, key=lambda found: found[:2])[2] if near else None


def placed_probe(
    spectrum: Spectrum, point: Vector, camera: Camera, reach: float, step: float
) -> Vector | None:
    """As `onto_eigenspace`, but prefer an eigenvector near by whose entries are multiples of `step`."""
    found = onto_eigenspace(spectrum, point, camera, reach)
    if found is None:
        return None
    neat = np.array(on_lattice(found, step))
    same = eigenspace_holding(spectrum, neat) is eigenspace_holding(spectrum, found)
    return neat if same and np.linalg.norm(neat - found) <= reach else found


def carried_line(matrix: Matrix, direction: Vector) -> Vector:
    """Return the unit vector along the image of a line: `direction` itself, if that is where it is."""
    image = matrix @ direction
    off_line = np.linalg.norm(image - direction * (image @ direction))
    if off_line <= 1e-9 * np.abs(matrix).max():
        return direction
    return np.asarray(image / np.linalg.norm(image) * (1 if image @ direction >= 0 else -1))


def gap_arc(vector: Vector, image: Vector) -> Matrix | None:
    """Return unit vectors from the line of a vector round to its image, the short way: (n, points)."""
    if not (vector.any() and image.any()):
        return None
    start = vector / np.linalg.norm(vector) * (1 if vector @ image >= 0 else -1)
    chord = np.linspace(start, image / np.linalg.norm(image), 24).T
    return np.asarray(chord / np.linalg.norm(chord, axis=0))


def turned_probe(spectrum: Spectrum, probe: Vector, camera: Camera, way: int) -> Vector:
    """Turn it one step round the line of sight, stopping on any eigenvector that it would pass."""
    turned = Turn(way * PROBE_STEP, camera.axes[2] if len(probe) == 3 else None).matrix() @ probe
    reach = 0.55 * PROBE_STEP * float(np.linalg.norm(camera.flatten(probe)))
    snapped = onto_eigenspace(spectrum, turned, camera, reach)
    stuck = snapped is not None and eigenspace_holding(spectrum, snapped) is eigenspace_holding(
        spectrum, probe
    )
    return turned if snapped is None or stuck else snapped


def moved_to(point: Vector, seen: Vector, camera: Camera) -> Vector:
    """Return the point that appears at `seen` and is as far from the eye as this one."""
    return seen if len(point) == 2 else point + (seen - camera.flatten(point)) @ camera.axes[:2]


def on_lattice(point: Vector, step: float) -> tuple[float, ...]:
    return tuple(float(f"{round(value / step) * step:.12g}") for value in point.tolist())


def angle_between(first: Vector, second: Vector) -> float:
    first, second = first * np.linalg.norm(second), second * np.linalg.norm(first)
    return float(2 * np.arctan2(np.linalg.norm(first - second), np.linalg.norm(first + second)))


def orbit(matrix: Matrix, start: Vector, repeats: int) -> tuple[Matrix, Matrix]:
    """Return x, Ax, A²x and so on as columns, and the same at the length of x. It ends if it reaches zero."""
    length = float(np.linalg.norm(start))
    directions, growths = [start], [0.0]
    for _ in range(repeats):
        moved = matrix @ directions[-1]
        if not (stretch := np.linalg.norm(moved)) > 1e-15 * np.linalg.norm(
            np.abs(matrix) @ np.abs(directions[-1])
        ):
            directions.append(0 * start)
            growths.append(0.0)
            break
        directions.append(moved * (length / stretch))
        growths.append(growths[-1] + np.log(stretch / length))
    level = np.array(directions).T
    return level * np.exp(np.clip(growths, -100, 100)), level


def roots_felt(matrix: Matrix, spectrum: Spectrum, start: Vector) -> list[complex]:
    """Return the distinct eigenvalues along whose directions a vector has some part."""

    def has_part(root: complex) -> bool:
        # Each factor A − λI wipes out the part that belongs to that λ.
        left, bound = start.astype(complex), np.abs(start)
        for other in spectrum.roots:
            if other != root:
                factor = matrix - other * np.eye(len(matrix))
                left, bound = factor @ left, np.abs(factor) @ bound
        return bool(np.abs(left).max() > 1e-12 * bound.max())

    return list(filter(has_part, dict.fromkeys(spectrum.roots)))


def spiral_through(spiral: Spiral, point: Vector, turns: float = 1.5) -> Matrix:
    """Return the curve on which repeating the map keeps a point of the turning plane: (n, points)."""
    growth = abs(growth_of(spiral))
    # A steep spiral leaves any view long before it has gone round.
    furthest = min(2 * np.pi * turns, np.pi if growth < 1e-9 else 5 / growth)
    return _swept(spiral, point, -furthest, furthest)


def spiral_from(spiral: Spiral, start: Vector, repeats: int) -> Matrix:
    """Return the part of that curve that so many repeats cover, or as much as is worth drawing."""
    furthest = min(repeats * float(np.angle(spiral.value)), 8 / max(abs(growth_of(spiral)), 1e-9))
    return _swept(spiral, start, 0, furthest)


def growth_of(spiral: Spiral) -> float:
    """The logarithm of the gain in size for each radian turned."""
    return float(np.log(abs(spiral.value)) / np.angle(spiral.value))


def _swept(spiral: Spiral, point: Vector, start: float, end: float) -> Matrix:
    angles = np.linspace(start, end, 60 + min(int(8 * (end - start)), 500))
    curve = complex(*np.linalg.lstsq(spiral.basis, point)[0]) * np.exp((growth_of(spiral) + 1j) * angles)
    return np.asarray(spiral.basis @ np.array([curve.real, curve.imag]))
