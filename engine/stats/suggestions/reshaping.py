"""Suggesting a pivot for a long table, and changes for series that trend."""

import numpy as np

from engine.core.arrays import sample_of
from engine.core.notices import Remedy, Suggestion
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.table import NumberColumn, Table
from engine.core.text import Text, listing
from engine.io.roles import DATES, YEARS
from engine.stats.prepare.steps.changes import Difference, series_columns, series_order
from engine.stats.prepare.steps.formula_syntax import conditions_text
from engine.stats.prepare.steps.lineage import applied_steps, source_of
from engine.stats.prepare.steps.long_tables import evident_pivot, long_layout
from engine.stats.prepare.steps.merging import Pivot
from engine.stats.validation.series import wandering

_JUDGED_ROWS, _JUDGED_VARIABLES = 4000, 40
# Shorter series, such as a few yearly figures for each country, are analysed for their levels.
_FEWEST_TIMES = 25
# Log returns suit positive series whose highest value is typically this many times their lowest.
_GROWTH = 1.5


def long_table(table: Table, recipe: Recipe) -> Suggestion | None:
    """An evident pivot is a default step, so a table that lacks it is one that the user keeps long."""
    if any(isinstance(applied.step, Pivot) for applied in applied_steps(table)):
        return None
    if (layout := long_layout(table, recipe)) is None or any(evident_pivot(source_of(table))):
        return None
    why = Text(
        "{value} holds the values of every {names}. Yes makes {layout}",
        value=layout.value,
        names=listing(layout.names),
        layout=Pivot(layout.pivot.values).layout(),
    )
    if layout.conditions:
        condition = conditions_text(layout.conditions)
        more = Text(
            "Totals stand beside their parts, so it keeps the rows where {condition}.", condition=condition
        )
        why = Text("{first} {second}", first=why, second=more)
    if layout.has_replicates:
        why = Text("{first} {second}", first=why, second=Text("Repeated values are averaged."))
    remedy = Remedy(Text("Pivot the table"), recipe={"steps": (*recipe.steps, *layout.steps)})
    return Suggestion(Text("Pivot this long table?"), why, remedy, id="pivot")


def trending_series(table: Table, recipe: Recipe) -> Suggestion | None:
    """Rows must be dated: in the order of the file alone, a sorted table would trend too."""
    is_dated = table.with_role(recipe, Role.TIME) or any(
        c.guess in (DATES, YEARS) for c in table.columns[:60]
    )
    if not is_dated or any(isinstance(applied.step, Difference) for applied in applied_steps(table)):
        return None
    variables = [c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn)]
    rows = np.arange(min(len(table), _JUDGED_ROWS))
    clock, subjects = series_columns(table, recipe, rows)
    order, units, times = series_order(clock, subjects, rows)
    if (
        not clock
        or len(variables) < 2
        or len(order) < _FEWEST_TIMES * len(np.unique(units))
        or not len(order)
    ):
        return None
    if ((np.diff(units) == 0) & (np.diff(times) == 0)).any():
        return None
    judged = [variables[index] for index in sample_of(len(variables), _JUDGED_VARIABLES)]
    series = np.column_stack([column.values[order] for column in judged])
    series = series[:, 2 * np.isnan(series).sum(axis=0) < len(series)]
    complete = ~np.isnan(series).any(axis=1)
    if np.count_nonzero(complete) < _FEWEST_TIMES:
        return None
    series = series[complete] / np.abs(series[complete]).max(axis=0, initial=1e-300)
    series = series[:, np.ptp(series, axis=0) > 0]
    count = int(
        wandering(series / series.std(axis=0), np.unique(units[complete], return_inverse=True)[1]).sum()
    )
    if count < 2 or 2 * count <= len(judged):
        return None
    grows = all(c.low > 0 for c in variables) and np.median([c.high / c.low for c in judged]) >= _GROWTH
    question = Text("Analyse the log returns instead?") if grows else Text("Analyse the changes instead?")
    why = Text(
        "{n} of {judged} variables tested trend over {time}, so that even unrelated ones look correlated.",
        n=count,
        judged=len(judged),
        time=listing([column.name for column in clock]),
    )
    # A logarithm cannot follow changes, many of which are negative.
    staying = (step for step in recipe.steps if step.name not in ("log", "log1p"))
    steps = (*staying, StepSettings("log-returns" if grows else "diff"))
    return Suggestion(
        question, why, Remedy(Text("Analyse the changes"), recipe={"steps": steps}), id="changes"
    )
