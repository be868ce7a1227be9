"""The two or three variables that a picture shows, and their own principal axes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, sample_of
from engine.core.recipe import Recipe
from engine.core.text import listing, shorten, tr
from engine.present.charts.colouring import Colouring, by_column
from engine.present.charts.marks import ColumnChoice, colour_column
from engine.stats.pca.model import component_name
from engine.stats.pca.result import Result
from engine.stats.pca.solver import signs
from engine.teach.matrices.settings import MatrixRequest
from engine.teach.steps.walk import Walk

MOST_FIGURE_POINTS = 1500


def colouring_of(result: Result, recipe: Recipe, colour_by: ColumnChoice) -> Colouring:
    """Colour the rows as the score plot does."""
    return by_column(colour_column(result, recipe, colour_by), recipe, result.rows)


@dataclass(frozen=True, eq=False)
class Shown:
    walk: Walk
    # Their places among the model's variables.
    variables: list[int]
    # Of the scaled variables: (d, d), (d,) falling, and unit eigenvectors in columns (d, d).
    covariance: Matrix
    eigenvalues: Vector
    axes: Matrix

    @property
    def exact(self) -> bool:
        """Whether these are all the variables, so that the picture is the PCA itself."""
        return len(self.variables) == self.walk.width

    @property
    def names(self) -> list[str]:
        return [shorten(self.walk.model.features[index], 28) for index in self.variables]

    @property
    def scaled_names(self) -> list[str]:
        if self.walk.spread is None:
            return [tr("centred {name}", name=name) for name in self.names]
        return [tr("scaled {name}", name=name) for name in self.names]

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(self.walk.model.feature_ids[index] for index in self.variables)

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
        return self.walk.scaled(self.variables, rows)

    def caption(self) -> str:
        if self.exact:
            return tr("The picture is exact: it shows every variable.")
        return tr(
            "Showing {shown} of {all:,} variables. PC1′ and the rest belong to these alone.",
            shown=len(self.variables),
            all=self.walk.width,
        )

    def request(self, rotation: bool) -> MatrixRequest:
        """Hand the Matrix page the covariance or the rotation, with the scaled rows as its figure."""
        figure, names = self.scaled(sample_of(self.walk.count, MOST_FIGURE_POINTS)), listing(self.names)
        if rotation and np.linalg.det(self.axes) < 0:
            caption = tr(
                "The rotation onto the components of {names}, moving the scaled rows. {last} is reversed "
                "here, since with its own sign this would be a reflection.",
                names=names,
                last=self.component_names[-1],
            )
            return MatrixRequest(_unmirrored(self.axes).T, "R", figure, caption)
        if rotation:
            caption = tr("The rotation onto the components of {names}, moving the scaled rows.", names=names)
            return MatrixRequest(self.axes.T, "R", figure, caption)
        caption = tr("The covariance matrix of {names}, moving the scaled rows.", names=names)
        return MatrixRequest(self.covariance, "C", figure, caption)


def _unmirrored(axes: Matrix) -> Matrix:
    """Reverse the last axis if that is what makes them a rotation."""
    return axes * np.append(np.ones(len(axes) - 1), np.sign(np.linalg.det(axes)))


def show(walk: Walk, wanted: Sequence[int] = (), dimensions: int | None = None) -> Shown:
    """`wanted` are column ids. Variables that PC1 leans on take the place of any that are not in the model.

    The walk needs at least two variables. Without `dimensions`, a table of three is shown whole.
    """
    model = walk.model
    count = min(dimensions or (3 if walk.width == 3 else 2), walk.width)
    chosen = [model.feature_ids.index(column) for column in wanted if column in model.feature_ids][:count]
    sizes = np.abs(model.weights_of([0])[:, 0]).round(9)
    strongest = np.sort(np.argsort(-sizes, kind="stable")[:count]).tolist()
    chosen = list(dict.fromkeys(chosen + strongest))[:count]
    covariance = walk.covariance(chosen)
    eigenvalues, axes = np.linalg.eigh(covariance)
    eigenvalues, axes = np.maximum(eigenvalues[::-1], 0), axes[:, ::-1]
    if count < walk.width:
        return Shown(
            walk, chosen, covariance, eigenvalues, _unmirrored(axes * signs(axes, walk.recipe.sign_rule))
        )
    # The model's own axes, with their signs. Directions of no variance complete them.
    weights = model.weights[chosen]
    rest = np.linalg.svd(weights)[0][:, model.rank :]
    eigenvalues = np.append(model.eigenvalues, np.zeros(count - model.rank))
    return Shown(walk, chosen, covariance, eigenvalues, np.hstack([weights, rest * signs(rest)]))
