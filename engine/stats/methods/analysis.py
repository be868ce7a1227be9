"""The way through: run_method(Table, Recipe) -> Outcome."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.core.notices import InputError
from engine.core.parameters import Parameter
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, Table
from engine.core.text import Text
from engine.stats.methods.catalogue import METHODS, NOT_COMPARED, parameters_of
from engine.stats.methods.outcome import Outcome, Task
from engine.stats.methods.parameters import FOLDS, TARGET_KIND
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.shortlists import for_method, predicts
from engine.stats.methods.study import Study, make_study


class Studies:
    """Keeps the latest study, so that a change of method or setting does not prepare the table again."""

    def __init__(self) -> None:
        self._latest: tuple[object, Study] | None = None

    def get(self, table: Table, recipe: Recipe, predicts: bool, progress: Progress) -> Study:
        question, latest = (table, shared_part(recipe), predicts), self._latest
        if latest is None or latest[0] != question:
            latest = self._latest = question, make_study(*question, progress)
        return latest[1]


def run_method(
    table: Table,
    recipe: Recipe,
    progress: Progress = no_progress,
    watcher: Callable[[Outcome], object] | None = None,
    studies: Studies | None = None,
) -> Outcome:
    """Run the method that the recipe names. `watcher` is given each outcome so far, on this thread."""
    method, has_target = METHODS[recipe.method.name], recipe.method.target in table.by_id
    if method.target == "needs" and not has_target:
        raise InputError(Text("Choose a target: the number or the group to predict."))
    own, notices = for_method(table, recipe)
    study = (studies or Studies()).get(table, own, predicts(table, recipe), portion(progress, 0, 0.05))

    def noted(outcome: Outcome) -> Outcome:
        return replace(outcome, notices=[*notices, *outcome.notices])

    watch = (lambda outcome: watcher(noted(outcome))) if watcher else None
    return noted(method.module.run(Task(study, recipe.method, portion(progress, 0.05, 1), watch)))


def shared_part(recipe: Recipe) -> Recipe:
    """Return the recipe with only what every method starts from: the preparation and the target."""
    target = MethodSettings(target=recipe.method.target, target_kind=recipe.method.target_kind)
    return recipe.changed(components=None, flipped=(), varimax=False, method=target)


def essentials(recipe: Recipe) -> Recipe:
    """Return the recipe without what cannot change its method's numbers, so that equal means no refit."""
    settings = recipe.method
    values = {parameter.name: parameter.of(settings.values) for parameter in parameters_of(settings.name)}
    return shared_part(recipe).changed(method=MethodSettings(settings.name, settings.target, **values))


def has_effect(parameter: Parameter[Any], table: Table, settings: MethodSettings) -> bool:
    """Return whether one of the parameters that a method takes matters, as the others stand."""
    if METHODS[settings.name].family == "compare" and parameter.name in NOT_COMPARED:
        return False
    target = table.by_id.get(settings.target or 0)
    if parameter is TARGET_KIND:
        return isinstance(target, NumberColumn)
    return target is not None if parameter is FOLDS else parameter.applies(settings.values)
