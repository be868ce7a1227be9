"""The picture of the Steps page: the variables that it plots, and the animation of their cloud."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.recipe import Recipe
from engine.core.text import listing, shorten, tr
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring, by_column
from engine.present.pca.marks import ColumnChoice, colour_column
from engine.stats.pca.model import component_name
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import signs
from engine.teach.matrices.rotations import CIRCLE, rotation_of
from engine.teach.matrices.settings import MatrixRequest
from engine.teach.steps.calculation import PcaCalculation

# The most rows that are sent to the Matrix page.
MOST_SENT = 1500
# A larger cloud moves as a sample, and is drawn whole when it comes to rest.
MOST_MOVING = 2000
# Before scaling, no variable is drawn less than this share as wide as the widest.
NARROWEST = 0.25


def colouring_of(result: PcaResult, recipe: Recipe, colour_by: ColumnChoice) -> Colouring:
    """Colour the rows as the score plot does."""
    return by_column(colour_column(result, recipe, colour_by), recipe, result.rows)


@dataclass(frozen=True, eq=False)
class Subspace:
    """The two or three variables that are plotted, and the eigendecomposition of their covariance matrix."""

    calc: PcaCalculation
    # Their places among the model's variables.
    variables: list[int]
    # Of the scaled variables: (d, d), (d,) falling, and unit eigenvectors in columns (d, d).
    covariance: Matrix
    eigenvalues: Vector
    axes: Matrix

    @property
    def exact(self) -> bool:
        """Whether these are all the variables, so that the picture is the PCA itself."""
        return len(self.variables) == self.calc.width

    @property
    def names(self) -> list[str]:
        return [shorten(self.calc.model.features[index], 28) for index in self.variables]

    @property
    def scaled_names(self) -> list[str]:
        if self.calc.spread is None:
            return [tr("centred {name}", name=name) for name in self.names]
        return [tr("scaled {name}", name=name) for name in self.names]

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(self.calc.model.feature_ids[index] for index in self.variables)

    @property
    def component_names(self) -> list[str]:
        """A prime marks a component of the shown variables alone."""
        return [component_name(index) + ("" if self.exact else "′") for index in range(len(self.variables))]

    @property
    def arrows(self) -> Matrix:
        """The eigenvectors, each as long as the standard deviation along it: (d, d)."""
        return self.axes * np.sqrt(self.eigenvalues)

    def scaled(self, rows: Indices | slice = slice(None)) -> Matrix:
        """Return these rows centred and scaled, in columns: (d, m)."""
        return self.calc.scaled(self.variables, rows)

    def caption(self) -> str:
        if self.exact:
            return tr("The picture is exact: it shows every variable.")
        return tr(
            "Showing {count} of {all:,} variables. PC1′ and the rest belong to these alone.",
            count=len(self.variables),
            all=self.calc.width,
        )

    def request(self, rotation: bool) -> MatrixRequest:
        """Build a request for the covariance matrix or the rotation, with the scaled rows as its points."""
        points, names = self.scaled(sample_of(self.calc.count, MOST_SENT)), listing(self.names)
        if not rotation:
            caption = tr("The covariance matrix of {names}, applied to the scaled rows.", names=names)
            return MatrixRequest(self.covariance, "C", points, caption)
        caption = tr("The rotation onto the components of {names}, applied to the scaled rows.", names=names)
        if np.linalg.det(self.axes) < 0:
            last = self.component_names[-1]
            caption += " " + tr("{last} is reversed here, or this would be a reflection.", last=last)
        return MatrixRequest(_as_rotation(self.axes).T, "R", points, caption)


def _as_rotation(axes: Matrix) -> Matrix:
    """Reverse the last axis if that is what makes them a rotation."""
    return axes * np.append(np.ones(len(axes) - 1), np.sign(np.linalg.det(axes)))


def subspace_of(calc: PcaCalculation, wanted: Sequence[int] = (), dimensions: int | None = None) -> Subspace:
    """Return the subspace of the `wanted` column ids, completed by the variables with most weight in PC1.

    The model needs at least two variables. Without `dimensions`, a table of three is shown whole.
    """
    model = calc.model
    count = min(dimensions or (3 if calc.width == 3 else 2), calc.width)
    chosen = [model.feature_ids.index(column) for column in wanted if column in model.feature_ids][:count]
    sizes = np.abs(model.weights_of([0])[:, 0]).round(9)
    strongest = np.sort(np.argsort(-sizes, kind="stable")[:count]).tolist()
    chosen = list(dict.fromkeys(chosen + strongest))[:count]
    covariance = calc.covariance(chosen)
    eigenvalues, axes = np.linalg.eigh(covariance)
    eigenvalues, axes = np.maximum(eigenvalues[::-1], 0), axes[:, ::-1]
    if count < calc.width:
        axes = _as_rotation(axes * signs(axes, calc.recipe.sign_rule))
        return Subspace(calc, chosen, covariance, eigenvalues, axes)
    # The model's own axes, with their signs. Directions of no variance complete them.
    weights = model.weights[chosen]
    rest = np.linalg.svd(weights)[0][:, model.rank :]
    eigenvalues = np.append(model.eigenvalues, np.zeros(count - model.rank))
    return Subspace(calc, chosen, covariance, eigenvalues, np.hstack([weights, rest * signs(rest)]))


@dataclass(frozen=True, eq=False)
class FramedCloud(Cloud):
    """A cloud with fixed bounds, so that the view holds still while the points move."""

    # The least and the greatest corner: (2, 2 or 3).
    box: Matrix = field(kw_only=True)
    # In 3D: 1 where the points may reach the corners of the box, 0 where they keep to the ball inside it.
    corners: float = field(default=1.0, kw_only=True)

    @cached_property
    def bounds(self) -> Matrix:
        return self.box

    def extent(self, camera: Camera) -> tuple[tuple[float, float], tuple[float, float]]:
        middle, half = self.box.mean(axis=0), 1.08 * (self.box[1] - self.box[0]) / 2
        if len(middle) == 3:
            edges = camera.axes[:2] * half
            half = _lerp(np.linalg.norm(edges, axis=1), np.abs(edges).sum(axis=1), self.corners)
            middle = camera.flatten(middle)
        (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
        return (left, right), (bottom, top)


@dataclass(frozen=True, eq=False)
class CloudState:
    """The cloud at one time of the animation, in picture coordinates, where it is about 1 across."""

    # (d, m), and the data units that one unit of each axis stands for: (d,).
    points: Matrix
    units: Vector
    box: Matrix
    titles: list[str]
    # Where each point was before components were dropped.
    before: Matrix | None = None
    # The semi-axes of the covariance ellipse in columns, and how far it and their arrows have grown.
    axes: Matrix | None = None
    ellipse: float = 0.0
    arrows: float = 0.0
    corners: float = 1.0

    def cloud(self, rows: Indices, colouring: Colouring) -> FramedCloud:
        return FramedCloud(self.points, rows, self.titles, colouring, box=self.box, corners=self.corners)


def partial_rotation(axes: Matrix, t: float) -> Matrix:
    """Interpolate from the identity to axes.T by a rotation, followed for a reflection by a flip."""
    mirror, flip = np.ones((len(axes), 1)), np.ones((len(axes), 1))
    if np.linalg.det(axes) < 0:
        mirror[-1], flip[-1] = -1, np.cos(np.pi * _smoothstep(t, 0.7, 1))
        t /= 0.7
    return flip * rotation_of(mirror * axes.T).matrix(_smoothstep(t, 0, 1))


def rings(axes: Matrix) -> list[Matrix]:
    """Return the ellipse through the tips of each pair of semi-axes: (d, d) -> one or three of (d, 73)."""
    return [axes[:, pair] @ CIRCLE for pair in ([[0, 1]] if len(axes) == 2 else [[0, 1], [0, 2], [1, 2]])]


def _smoothstep(t: float, start: float, end: float) -> float:
    """Ease from 0 to 1 as `t` goes from `start` to `end`."""
    part = min(max((t - start) / (end - start), 0), 1)
    return part * part * (3 - 2 * part)


def _lerp(start: Matrix, end: Matrix, t: float) -> Matrix:
    return end if t >= 1 else start if t <= 0 else start + t * (end - start)


def _union(box: Matrix, other: Matrix) -> Matrix:
    return np.array([np.minimum(box[0], other[0]), np.maximum(box[1], other[1])])


def _between(start: CloudState, end: CloudState, t: float) -> CloudState:
    eased = _smoothstep(t, 0, 1)
    units = start.units * (end.units / start.units) ** eased
    before = None if start.before is None or end.before is None else _lerp(start.before, end.before, eased)
    points, box = _lerp(start.points, end.points, eased), _lerp(start.box, end.box, eased)
    corners = start.corners + eased * (end.corners - start.corners)
    return CloudState(points, units, box, (end if t > 0.5 else start).titles, before, corners=corners)


def _translated(start: CloudState, end: CloudState, t: float) -> CloudState:
    """Zoom out until both positions are in view, translate, and zoom in again."""
    both = _union(start.box, end.box)
    box = _lerp(_lerp(start.box, both, _smoothstep(t, 0, 0.3)), end.box, _smoothstep(t, 0.7, 1))
    return replace(_between(start, end, min(max((t - 0.3) / 0.4, 0), 1)), box=box)


def _framed(values: Matrix, titles: list[str]) -> CloudState:
    spreads = np.ptp(values, axis=1) / 2
    widest = spreads.max() or 1.0
    units = np.where(spreads > 1e-300, np.minimum(widest, spreads / NARROWEST), widest)
    points = values / units[:, None]
    low, high = points.min(axis=1), points.max(axis=1)
    padding = np.maximum(0.2 - (high - low), 0) / 2
    return CloudState(points, units, np.array([low - padding, high + padding]), titles)


class CloudAnimation:
    """The cloud at each step of a PCA and in between. Constructing it takes a few passes over the rows."""

    def __init__(self, subspace: Subspace) -> None:
        self.subspace, calc = subspace, subspace.calc
        size, names = len(subspace.variables), subspace.names
        self.kept = min(calc.kept, size if subspace.exact or calc.kept == calc.model.rank else size - 1)
        self.sample = sample_of(calc.count, MOST_MOVING, calc.recipe.seed)
        result, scaler = calc.result, calc.model.scaler
        mean, spread = (constants[subspace.variables, None] for constants in (scaler.mean, scaler.spread))

        inputs = _framed(result.inputs.T[subspace.variables], names)
        data = inputs
        if calc.transformed:
            data = _framed(result.values.T[subspace.variables], names)
            inputs = replace(inputs, titles=[tr("transformed {name}", name=name) for name in names])
        shift = mean / inputs.units[:, None]
        titles = [tr("centred {name}", name=name) for name in names]
        centred = CloudState(inputs.points - shift, inputs.units, inputs.box - shift.T, titles)

        values = subspace.scaled()
        radius = max(float(np.sqrt(np.einsum("ij,ij->j", values, values).max())), 1e-300)
        values /= radius
        self._axes = subspace.arrows / radius
        # One frame holds the cloud both before and after it rotates, and its ellipse.
        extent = np.maximum(np.abs(values).max(axis=1), np.abs(subspace.axes.T @ values).max(axis=1))
        extent = np.maximum(extent, 2 * np.linalg.norm(self._axes[:, 0])) if size == 2 else np.ones(3)
        scaled = CloudState(
            values, np.full(size, radius), np.array([-extent, extent]), subspace.scaled_names, corners=0.0
        )

        flat = subspace.axes[:, : self.kept] @ subspace.axes[:, : self.kept].T @ values
        reconstructed = mean + spread * radius * flat
        if calc.transformed:
            with np.errstate(over="ignore"):
                reconstructed = np.nan_to_num(
                    calc.model.pipeline.transform.inverse(reconstructed.T, result.values).T
                )
        reconstructed /= data.units[:, None]
        box = _union(data.box, np.array([reconstructed.min(axis=1), reconstructed.max(axis=1)]))
        back = CloudState(reconstructed, data.units, box, names, data.points)
        self._whole = {"data": data, "inputs": inputs, "centred": centred, "scaled": scaled, "back": back}
        self._moving = {
            key: replace(
                state,
                points=state.points[:, self.sample],
                before=None if state.before is None else state.before[:, self.sample],
            )
            for key, state in self._whole.items()
        }

    def at(self, position: float, whole: bool = False) -> CloudState:
        """`position` counts steps from 0. Unless `whole`, the points are those of the sample."""
        index = int(np.ceil(position))
        step, t = self.subspace.calc.steps[index], 1 - (index - position)
        states = self._whole if whole else self._moving
        scaled, eased = states["scaled"], _smoothstep(t, 0, 1)
        if step == "data":
            return states["data"]
        if step == "transform":
            return _between(states["data"], states["inputs"], t)
        if step == "centre":
            return _translated(states["inputs"], states["centred"], t)
        if step == "scale":
            return _between(states["centred"], scaled, t)
        if step == "covariance":
            return replace(scaled, axes=self._axes, ellipse=eased)
        if step == "eigen":
            return replace(scaled, axes=self._axes, ellipse=1.0, arrows=eased)
        if step == "rotate":
            return replace(self._rotated(scaled, t), ellipse=1.0, arrows=1.0)
        if step == "keep":
            return replace(self._projected(scaled, 1, eased), ellipse=1 - eased, arrows=1 - eased)
        if t < 0.5:
            return self._projected(scaled, 1 - 2 * t, 1)
        back = states["back"]
        return back if t == 1 else _between(self._projected(scaled, 0, 1), back, 2 * t - 1)

    def _rotated(self, scaled: CloudState, t: float) -> CloudState:
        rotation = partial_rotation(self.subspace.axes, t)
        titles = self.subspace.component_names if t > 0.5 else scaled.titles
        return replace(scaled, points=rotation @ scaled.points, titles=titles, axes=rotation @ self._axes)

    def _projected(self, scaled: CloudState, rotation: float, t: float) -> CloudState:
        state, lost = self._rotated(scaled, rotation), self.subspace.axes[:, self.kept :]
        residuals = self._rotated(replace(scaled, points=lost @ (lost.T @ scaled.points)), rotation).points
        return replace(state, points=state.points - t * residuals, before=state.points)
