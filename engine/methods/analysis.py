"""The way through: run_method(Table, Recipe) -> Outcome."""

from collections.abc import Callable

from engine.methods.catalogue import METHODS, shared_part
from engine.methods.outcome import Outcome, Task
from engine.methods.study import Study, make_study
from engine.notices import InputError
from engine.progress import Progress, portion, unwatched
from engine.recipe import Recipe
from engine.tables.table import Table
from engine.text import Text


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
    study = (studies or Studies()).get(table, recipe, predicts, portion(progress, 0, 0.05))
    outcome: Outcome = method.module.run(Task(study, recipe.method, portion(progress, 0.05, 1), watcher))
    return outcome
