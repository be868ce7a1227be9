"""Running the method that a recipe names: run_method(Table, Recipe) -> MethodResult."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from engine.core.notices import InputError
from engine.core.parameters import Parameter
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import MethodSettings, Recipe
from engine.core.table import NumberColumn, Table
from engine.core.text import Text
from engine.stats.methods.base import (
    DIMENSIONS,
    LIMIT,
    Method,
    MethodResult,
    RunContext,
    cross_validate,
    with_predictor,
)
from engine.stats.methods.feature_selections import for_method, predicts
from engine.stats.methods.registry import method_named, parameters_of
from engine.stats.methods.selection import (
    Selection,
    selection_result,
)
from engine.stats.validation.data import PreparedData, prepare_data
from engine.stats.validation.folds import FOLDS
from engine.stats.validation.target import TARGET_KIND


class PreparedDataCache:
    """Keeps the latest prepared data, so that a change of method or setting does not prepare them again."""

    def __init__(self) -> None:
        self._latest: tuple[object, PreparedData] | None = None

    def get(self, table: Table, recipe: Recipe, predicts: bool, progress: Progress) -> PreparedData:
        key, latest = (
            (table, _with_only(recipe, MethodSettings().name, [TARGET_KIND]), predicts),
            self._latest,
        )
        if latest is None or latest[0] != key:
            latest = self._latest = key, prepare_data(*key, progress)
        return latest[1]


def run_method(
    table: Table,
    recipe: Recipe,
    progress: Progress = no_progress,
    watcher: Callable[[MethodResult[Any]], object] | None = None,
    cache: PreparedDataCache | None = None,
) -> MethodResult[Any]:
    """Fit and score the method. `watcher` is given each partial result, on this thread."""
    method = method_named(recipe.method.name)
    if method.target == "needs" and recipe.method.target not in table.by_id:
        raise InputError(Text("Choose a target: the number or the group to predict."))
    own, notices = for_method(table, recipe)
    data = (cache or PreparedDataCache()).get(table, own, predicts(table, recipe), portion(progress, 0, 0.05))

    def noted(result: MethodResult[Any]) -> MethodResult[Any]:
        folds = (*context.plan.notices, *data.dependence.notices) if data.target else ()
        return replace(result, notices=[*notices, *result.notices, *folds])

    watch = (lambda result: watcher(noted(result))) if watcher else None
    context = RunContext(data, recipe.method, portion(progress, 0.05, 1), watch)
    return noted(method.run(context) if method.run else _run(method, context))


def _run(method: Method, context: RunContext) -> MethodResult[Any]:
    assert method.fit
    data = context.data
    model = method.fit(data.training, context.values, context.step(0, 0.3 if data.target else 1))
    model = with_predictor(model, data.training)
    result: MethodResult[Any] = (
        MethodResult(data, *selection_result(context, model))
        if isinstance(model, Selection)
        else MethodResult(data, model, model.embed(data.training.x, data.rows))
    )
    if data.target is None:
        return result
    context.publish(lambda: result)
    return replace(
        result, score=cross_validate(method.fit, context.plan, context.values, context.step(0.3, 1))
    )


def essentials(recipe: Recipe) -> Recipe:
    """Return the recipe without what cannot change its method's numbers, so that equal means no refit."""
    return _with_only(recipe, recipe.method.name, [TARGET_KIND, *parameters_of(recipe.method.name)])


def _with_only(recipe: Recipe, name: str, parameters: Sequence[Parameter[Any]]) -> Recipe:
    values = {parameter.name: parameter.of(recipe.method.values) for parameter in parameters}
    method = MethodSettings(name, recipe.method.target, values)
    return recipe.changed(
        components=None, flipped=(), rotation="", flipped_rotated=(), names=(), method=method
    )


def has_effect(parameter: Parameter[Any], table: Table, settings: MethodSettings) -> bool:
    """Return whether one of the parameters that a method takes matters, as the others stand."""
    target = table.by_id.get(settings.target or 0)
    if parameter is TARGET_KIND:
        return isinstance(target, NumberColumn)
    limit = DIMENSIONS.of(settings.values) if method_named(settings.name).family == "compare" else None
    return (
        target is not None
        if parameter is FOLDS
        else parameter.applies({**settings.values, LIMIT.name: limit})
    )
