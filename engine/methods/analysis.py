"""The way through: run_method(Table, Recipe) -> Outcome."""

from collections.abc import Callable
from dataclasses import replace

from engine.methods.catalogue import METHODS, shared_part
from engine.methods.outcome import Outcome, Task
from engine.methods.study import Study, make_study
from engine.notices import InputError, Notice, Remedy
from engine.prepare.variables import can_be_variable
from engine.progress import Progress, portion, unwatched
from engine.recipe import Recipe, Role
from engine.tables.table import Table
from engine.text import Plural, Text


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
    progress: Progress = unwatched,
    watcher: Callable[[Outcome], object] | None = None,
    studies: Studies | None = None,
) -> Outcome:
    """Run the method that the recipe names. `watcher` is given each outcome so far, on this thread."""
    method, has_target = METHODS[recipe.method.name], recipe.method.target in table.by_id
    if method.target == "needs" and not has_target:
        raise InputError(Text("Choose a target: the number or the group to predict."))
    predicts = has_target and method.target != "ignores"
    whole, notices = _with_set_aside(table, recipe) if predicts else (recipe, [])
    study = (studies or Studies()).get(table, whole, predicts, portion(progress, 0, 0.05))

    def noted(outcome: Outcome) -> Outcome:
        return replace(outcome, notices=[*notices, *outcome.notices])

    watch = (lambda outcome: watcher(noted(outcome))) if watcher else None
    return noted(method.module.run(Task(study, recipe.method, portion(progress, 0.05, 1), watch)))


def _with_set_aside(table: Table, recipe: Recipe) -> tuple[Recipe, list[Notice]]:
    """Variables selected with every row's target in view would score well on those rows, even as noise."""
    settings = recipe.method
    back = [
        key
        for key in settings.set_aside
        if recipe.roles.get(key) is Role.IGNORED and key in table.by_id and can_be_variable(table.by_id[key])
    ]
    if not back:
        return recipe, []
    what = Plural(
        "{n:,} unselected variable is used here", "{n:,} unselected variables are used here", len(back)
    )
    why = Text("the selection saw every row's target, so a score from its variables alone would be too high.")
    remedy = Remedy(Text("Leave them out"), recipe={"method": settings.changed(set_aside=())})
    return recipe.with_roles(dict.fromkeys(back, Role.VARIABLE)), [Notice(what, why, remedy)]
