"""The table steps that a file gets when it is opened, because no other reading of it makes sense."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from engine.core.ignored import WITHHELD, mentions
from engine.core.notices import InputError, Notice
from engine.core.recipe import Recipe, StepSettings
from engine.core.table import Table
from engine.core.text import Text
from engine.stats.prepare.steps import apply_table_steps, is_table_step
from engine.stats.prepare.steps.lineage import applied_steps, ignored_names
from engine.stats.prepare.steps.long_tables import evident_pivot
from engine.stats.prepare.steps.matrix import evident_matrix
from engine.stats.prepare.steps.score import usual_scales
from engine.stats.prepare.steps.substitution import plain_limits, proven_zeros

# Each gets the table as those before it leave it. They run on every file, so they must be quick to pass.
DEFAULTS: tuple[Callable[[Table], Iterable[StepSettings]], ...] = (
    evident_matrix,
    usual_scales,
    evident_pivot,
    plain_limits,
    proven_zeros,
)


def default_steps(table: Table, but: Collection[str] = ()) -> tuple[StepSettings, ...]:
    """Return the steps that the table calls for, except those with these names."""
    steps: tuple[StepSettings, ...] = ()
    for decide in DEFAULTS:
        if found := tuple(step for step in decide(table) if step.name not in but):
            steps += found
            try:
                table = apply_table_steps(table, Recipe(steps=steps))
            except InputError:
                break  # the fit says why, and offers to remove the step
    return steps


def with_default_steps(table: Table, recipe: Recipe, earlier: Table | None = None) -> Recipe:
    """Put them before the recipe's own steps, which take the place of any with the same name.

    If the recipe was made for an `earlier` reading of the file, what the user reversed there stays reversed.
    """
    old = () if earlier is None else default_steps(earlier)
    own = tuple(step for step in recipe.steps if step not in old)
    settled = {step.name for step in (*own, *(step for step in old if step not in recipe.steps))}
    found = default_steps(table, settled | {"pivot"}.intersection(recipe.declined))
    if found and found[-1].name == "pivot" and any(map(is_table_step, own)):
        try:
            apply_table_steps(table, Recipe(steps=(*found, *own)))
        except InputError:
            # The recipe's steps speak of the long table's columns, so any pivot follows them.
            found = found[:-1]
            with suppress(InputError):
                own += tuple(evident_pivot(apply_table_steps(table, Recipe(steps=(*found, *own)))))
    return recipe.changed(steps=(*found, *own))


def step_notices(table: Table, recipe: Recipe) -> list[Notice]:
    """Return what the steps that made this table say of themselves, each with the remedy of removing it."""
    notices, private = [], ignored_names(table, recipe)
    taken = (step for step in recipe.steps if step.enabled and is_table_step(step))
    for applied, settings in zip(applied_steps(table), taken, strict=False):
        if (notice := applied.step.notice(applied.input)) and notice.remedy:
            others = tuple(step for step in recipe.steps if step is not settings)
            plain = Text("The step “{name}”", name=applied.step.title)
            what = plain if mentions(notice.what, private) else notice.what
            why = WITHHELD if mentions(notice.why, private) else notice.why
            remedy = replace(notice.remedy, recipe={"steps": others})
            notices.append(replace(notice, what=what, why=why, remedy=remedy))
    return notices
