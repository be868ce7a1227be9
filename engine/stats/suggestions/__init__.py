"""Finding the suggestions that are open for a table and its recipe."""

from collections.abc import Callable
from dataclasses import replace

from engine.core.ignored import without_trace_of
from engine.core.notices import SUGGESTION_IDS, InputError, Suggestion
from engine.core.recipe import Recipe, Role
from engine.core.table import Table
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.prepare.steps.matrix import matrix_step
from engine.stats.suggestions.cells import above_limits, dashes, not_detected
from engine.stats.suggestions.idle import code_row, idle_columns, total_row
from engine.stats.suggestions.preparation import field_preparation
from engine.stats.suggestions.reshaping import long_table, trending_series

# Each gets the table as its table steps leave it. They run after every change, so they judge a
# large table by its names, its columns' ranges and a sample of its cells.
FINDERS: tuple[Callable[[Table, Recipe], Suggestion | None], ...] = (
    long_table,
    trending_series,
    code_row,
    total_row,
    idle_columns,
    field_preparation,
    dashes,
    not_detected,
    above_limits,
)


def find_suggestions(table: Table, recipe: Recipe) -> list[Suggestion]:
    """Return the open suggestions, most important first, for a table that has had its table steps."""
    if matrix_step(recipe):
        return []
    read = without_trace_of(table, recipe.ids_with(Role.IGNORED)).suggestions
    found = [*read, *(find(table, recipe) for find in FINDERS)]
    still_open = [left for each in found if each and (left := _unanswered(each, table, recipe))]
    return sorted(still_open, key=lambda suggestion: SUGGESTION_IDS.index(suggestion.id))


def suggestions_for_source(table: Table, recipe: Recipe) -> list[Suggestion]:
    """The same for the table as it was read. While a table step fails, only transposing may help."""
    try:
        return find_suggestions(apply_table_steps(table, recipe), recipe)
    except InputError:
        return [
            each for each in table.suggestions if each.id == "transpose" and each.id not in recipe.declined
        ]


def open_doubt(table: Table, recipe: Recipe) -> Suggestion | None:
    """Return the first open question about what the rows, columns or cells are."""
    return next((each for each in find_suggestions(table, recipe) if each.is_doubt), None)


def _unanswered(suggestion: Suggestion, table: Table, recipe: Recipe) -> Suggestion | None:
    """Choosing a column's role by hand answers the question for that column."""
    if suggestion.id in recipe.declined:
        return None
    if (remedy := suggestion.remedy) is None or remedy.reading:
        return suggestion
    roles = {
        key: role for key, role in remedy.roles.items() if key in table.by_id and key not in recipe.roles
    }
    remedy = replace(remedy, roles=roles)
    return replace(suggestion, remedy=remedy) if remedy.applied_to(recipe) != recipe else None
