"""Rows that a model was not fitted to: their predictions, their error, and whether the model covers them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Role
from engine.core.reshaping import with_rows
from engine.core.table import NumberColumn, Table
from engine.core.text import Text, shorten
from engine.io.decisions.codes import read_like
from engine.stats.methods.base import AppliedRows, MethodModel, MethodResult, reduce_rows
from engine.stats.pca.analysis import analyse, project_rows
from engine.stats.pca.new_rows import mostly_empty, read_as_fitted, with_imputer
from engine.stats.pca.outliers import Distances, new_distances
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.variables import loosely
from engine.stats.validation.data import PreparedData
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import known

# Of the limits of T² and Q. At 95%, the two together would flag one ordinary row in ten.
DOMAIN_LEVEL = 0.99
INTERVAL_LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class TestSetScore:
    """How the predictions agree with the target, where a new file has it."""

    # Among the placed rows, the indices of those with a target; and that target, if it is a number.
    scored: Indices
    observed: Vector | None
    # By their names in JSON: rmsep, bias and r2, or balanced_accuracy and accuracy.
    metrics: dict[str, float]


@dataclass(frozen=True, eq=False)
class PredictedRows(AppliedRows):
    """Applied rows, with their distances from the rows of the fit and their score as a test set."""

    distances: Distances
    test: TestSetScore | None = None


def place_file(
    result: MethodResult[MethodModel], table: Table, progress: Progress = no_progress
) -> PredictedRows:
    """Apply the model to another file, which is read as the fitted one was."""
    data, recipe = result.data, result.data.design
    if data.target and recipe.method.target:
        # A target is often unticked as a variable, and must not be dropped with such columns.
        recipe = recipe.with_roles({recipe.method.target: Role.LABEL})
    fitted = result.model.preparation.pipeline, data.table, data.prepared.values
    pipeline, table = read_as_fitted(*fitted, recipe, table, progress)
    placed = _place(result, pipeline, table, progress)
    test, notices = _score_test_set(data, placed)
    return replace(placed, test=test, notices=[*mostly_empty(pipeline, table), *notices, *placed.notices])


def place_blank_rows(
    result: MethodResult[MethodModel], progress: Progress = no_progress
) -> PredictedRows | None:
    """Predict the table's own rows whose target is blank, if it has any."""
    data, table = result.data, result.data.table
    column = table.by_id.get(data.recipe.method.target or 0)
    if not (data.target and column and column.missing):
        return None
    positions = np.flatnonzero(~known(column) & ~data.design.excluded.mask(table.row_ids))
    if not len(positions):
        return None
    part = with_rows(table, positions)
    try:
        pipeline = result.model.preparation.pipeline
        pipeline = with_imputer(pipeline, data.prepared.values, data.design, part, progress)
        placed = _place(result, pipeline, part, progress)
    except InputError as error:
        # Nobody asked for these predictions, so their failure must not take the fit with it.
        return _nothing_placed(
            table, Notice(Text("Rows without a target cannot be predicted"), error.message)
        )
    rows = positions[placed.rows]
    embedding = placed.embedding and replace(placed.embedding, rows=rows)
    own = placed.notices[len(part.notices) :]
    return replace(placed, table=table, rows=rows, embedding=embedding, notices=own)


def _nothing_placed(table: Table, *notices: Notice) -> PredictedRows:
    return PredictedRows(
        table, np.zeros(0, np.int64), None, None, notices, Distances(np.zeros(0), None, None, None)
    )


def _place(
    result: MethodResult[MethodModel], pipeline: Pipeline, table: Table, progress: Progress
) -> PredictedRows:
    model = replace(result.model, preparation=replace(result.model.preparation, pipeline=pipeline))
    applied = reduce_rows(model, table, progress)
    if not len(applied.rows):
        return _nothing_placed(table, *applied.notices)
    return PredictedRows(**vars(applied), distances=_domain_distances(result, applied, progress))


def _domain_distances(result: MethodResult[MethodModel], new: AppliedRows, progress: Progress) -> Distances:
    """Return the rows' T² and Q on a PCA of the rows of the fit, which marks out where the model applies.

    Jouan-Rimbaud, Bouveresse, Massart and de Noord (1999), Analytica Chimica Acta 388.
    """
    data, recipe = result.data, result.data.recipe.changed(components=result.model.domain_components)
    pca = data.cached("domain", recipe.components, lambda: analyse(data.table, recipe, progress))
    pipeline = with_imputer(pca.model.pipeline, pca.values, recipe, new.table, progress)
    placed = project_rows(replace(pca.model, pipeline=pipeline), new.table, progress)
    found = new_distances(pca, recipe, placed, DOMAIN_LEVEL, progress)

    def in_order(distances: Vector) -> Vector:
        by_row = np.full(len(new.table), np.nan)
        by_row[placed.rows] = distances
        return by_row[new.rows]

    return replace(found, t2=in_order(found.t2), q=None if found.q is None else in_order(found.q))


def _score_test_set(data: PreparedData, new: AppliedRows) -> tuple[TestSetScore | None, list[Notice]]:
    if data.target is None or new.predicted is None:
        return None, []
    fitted, name = data.table.by_id[data.recipe.method.target or 0], data.target.name
    alike = [column for column in new.table.columns if loosely(column.name) == loosely(name)]
    column = max(alike, key=lambda each: each.name == name, default=None)
    if isinstance(column, NumberColumn) and isinstance(fitted, NumberColumn):
        column = read_like(column, fitted, data.table.missing_codes)
    if column is None or not len(scored := np.flatnonzero(known(column)[new.rows])):
        return None, []
    rows, predicted = new.rows[scored], new.predicted[scored]
    if groups := data.target.groups:
        # A group that the model never saw cannot be found, and counts as missed.
        index = {loosely(group): at for at, group in enumerate(groups)} | {
            g: at for at, g in enumerate(groups)
        }
        own = np.array([index.get(each, index.get(loosely(each), -1)) for each in column.levels.names])
        codes = column.levels.codes[rows]
        hits, sizes = own[codes] == predicted, np.bincount(codes)
        recalls = np.bincount(codes, hits)[sizes > 0] / sizes[sizes > 0]
        metrics = {"balanced_accuracy": float(recalls.mean()), "accuracy": float(hits.mean())}
        return TestSetScore(scored, None, metrics), []
    if not isinstance(column, NumberColumn):
        why = Text("{name} holds text there, not numbers.", name=shorten(name))
        return None, [Notice(Text("The new rows are not scored"), why)]
    observed = column.values[rows]
    errors = predicted - observed
    metrics = {"rmsep": float(np.sqrt(np.mean(errors**2))), "bias": float(errors.mean())}
    if np.ptp(observed):
        metrics["r2"] = float(1 - np.mean(errors**2) / observed.var())
    return TestSetScore(scored, observed, metrics), []


def interval_margin(score: Score | None) -> float | None:
    """Return half the width of a prediction interval, t × RMSECV. Errors in changes give none for values."""
    from scipy.special import stdtrit

    if score is None or score.accuracy or score.of_changes:
        return None
    return float(stdtrit(len(score.rows), (1 + INTERVAL_LEVEL) / 2)) * score.rmsecv


def held_out_precision(score: Score, groups: int) -> Vector:
    """Return the share of the held-out predictions of each group that were right, or NaN if it had none."""
    counts = np.bincount(score.predicted, minlength=groups)
    hits = np.bincount(score.predicted, score.predicted == score.observed, groups)
    return np.asarray(hits / np.where(counts > 0, counts, np.nan))
