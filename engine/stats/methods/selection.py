"""What the methods that select variables have in common."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import InputError
from engine.core.parameters import IntegerParameter
from engine.core.recipe import FeatureSelection, Recipe, Role
from engine.core.text import Text
from engine.stats.methods.base import (
    DIMENSIONS,
    Embedding,
    MethodModel,
    MethodResult,
    RunContext,
    not_in_comparison,
)
from engine.stats.methods.registry import method_named
from engine.stats.pca.model import component_name
from engine.stats.pca.solver import decompose, signs
from engine.stats.prepare.moments import measure
from engine.stats.prepare.scaling import Scaler, fit_scaler
from engine.stats.prepare.transform import Transform
from engine.stats.validation.data import PreparedData, ScaledRows, TrainingData
from engine.stats.validation.folds import FOLDS
from engine.stats.validation.target import TARGET_KIND

SelectionT = TypeVar("SelectionT", bound="Selection")

KEEP = IntegerParameter[int | None](
    "keep",
    Text("Keep"),
    Text("How many variables to keep at most"),
    None,
    1,
    100_000,
    applies=not_in_comparison,
)
# The dimensions of the picture, and what the score needs.
SELECTION_PARAMETERS = replace(DIMENSIONS, advanced=True), TARGET_KIND, FOLDS


@dataclass(frozen=True, eq=False)
class SelectionPca:
    """The PCA of the selected variables, in the table's order."""

    # Under a row-wise scaling, each row is scaled again by these variables alone, as on the PCA page.
    rescaling: tuple[Transform, Scaler] | None
    weights: Matrix
    explained: Vector


@dataclass(frozen=True, eq=False)
class Selection(MethodModel):
    """A subset of the variables. It reduces rows to those columns, and plots their PCA."""

    # Positions among the variables, the best first.
    selected: Indices
    # Only a final fit has its PCA, or else the reason why there is none.
    pca: SelectionPca | Text | None = field(default=None, kw_only=True)

    @property
    def mask(self) -> Mask:
        return np.bincount(self.selected, minlength=len(self.preparation.features)) > 0

    def transform(self, x: ScaledRows) -> Matrix:
        return x.columns(self.selected)

    def names(self, count: int) -> list[str]:
        return [self.preparation.features[index] for index in self.selected[:count]]

    def embed(self, x: ScaledRows, rows: Indices) -> Embedding | None:
        if not isinstance(self.pca, SelectionPca):
            return None
        if self.pca.rescaling:
            transform, scaler = self.pca.rescaling
            return _embedding(self.pca, scaler.centred(transform(x.inputs[np.ix_(x.rows, self.mask)])), rows)
        return _embedding(self.pca, x.columns(np.sort(self.selected)), rows)


def _embedding(pca: SelectionPca, x: Matrix, rows: Indices) -> Embedding:
    names = [component_name(index) for index in range(len(pca.explained))]
    return Embedding(rows, (pca.weights.T @ x.T).T, names, pca.explained)


def selection_result(
    context: RunContext, model: SelectionT, most_rows: int | None = None
) -> tuple[SelectionT, Embedding | None]:
    """Return the model with the PCA of its variables, and the rows on that: at most `most_rows` of them."""
    data, selected, count = context.data, np.sort(model.selected), DIMENSIONS.of(context.values)
    if not len(selected):
        return replace(model, pca=Text("No variable is selected: none improves the prediction.")), None
    try:
        key = selected.tobytes(), count, most_rows
        pca, embedding = data.cached("selection", key, lambda: _fit_pca(data, selected, count, most_rows))
    except InputError as error:
        return replace(model, pca=error.message), None
    return replace(model, pca=pca), embedding


def _fit_pca(
    data: PreparedData, selected: Indices, count: int, most_rows: int | None
) -> tuple[SelectionPca, Embedding]:
    some = np.arange(len(data.rows))
    if most_rows and len(some) > most_rows:
        some = np.linspace(0, len(some) - 1, most_rows).astype(int)
    transform, rescaling = replace(data.prepared.pipeline.transform, steps=()), None
    if transform.rows:
        variables = [data.prepared.variables[index] for index in selected]
        values = data.prepared.inputs[np.ix_(some, selected)]
        transform.check_rows(values, data.rows[some])
        moments = measure(inputs := transform(values))
        if moments.constant.all():
            raise InputError(Text("After scaling each row, all the rows are the same."))
        rescaling = transform, fit_scaler(moments, data.recipe, variables)
        x = rescaling[1].centred(inputs)
    else:
        x = replace(data.training.x, rows=some).columns(selected)
    explained, weights = pca_of(x, count, data.recipe)
    pca = SelectionPca(rescaling, weights, explained)
    return pca, _embedding(pca, x, data.rows[some])


def relevance(data: TrainingData) -> Vector:
    """Return how closely each column follows the target, from 0 to 1: (n, p) -> (p,).

    For a number this is |r|. For groups it is the correlation ratio, which is |r| where there are two.
    """
    assert data.target
    y = data.y
    y = y if data.target.groups else y - y.mean()
    explained = np.linalg.norm(data.x.products(y / np.maximum(np.linalg.norm(y, axis=0), 1e-300)), axis=1)
    return np.asarray(explained / np.where(data.moments.constant, np.inf, data.norms))


def ranked(merits: Vector) -> Indices:
    """Return the best first. Those that differ only by rounding keep the table's order."""
    return np.argsort(-np.log(merits + 1e-300).round(9), kind="stable")


def pca_of(x: Matrix, count: int, recipe: Recipe) -> tuple[Vector, Matrix]:
    """Return the share of the variance and the weights of a centred matrix's leading components."""
    if not x.any():
        return np.zeros(0), np.zeros((x.shape[1], 0))
    zeros = np.zeros(x.shape[1])
    squares, axes = decompose(x, Scaler(zeros, zeros + 1, zeros), wanted=count)
    weights = axes.of(range(min(count, len(squares))))
    return squares[:count] / squares.sum(), weights * signs(weights, recipe.sign_rule)


def only_selected(result: MethodResult[Selection], recipe: Recipe) -> Recipe:
    """Return the recipe whose variables are the selected ones."""
    data = result.data
    kept = {data.prepared.variables[index].id for index in result.model.selected}
    offered = {column.id for column in data.prepared.variables}
    others = [column.id for column in data.table.with_role(recipe, Role.VARIABLE) if column.id not in kept]
    roles = {key: Role.LABEL if key == recipe.method.target else Role.SUPPLEMENTARY for key in others}
    selections = [one.without(offered) for one in recipe.selections]
    target = data.target.name if data.target and method_named(recipe.method.name).supervised else ""
    left_out = tuple(sorted(offered - kept))
    selections.append(FeatureSelection(recipe.method.name, target, len(kept), len(offered), left_out))
    recipe = recipe.with_roles(roles | dict.fromkeys(kept, Role.VARIABLE))
    return recipe.changed(selections=tuple(one for one in selections if one.left_out))
