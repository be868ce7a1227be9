"""Asking what the gaps mean that were written as ND, <0.5, >100 or a dash, where no rule could decide it."""

import numpy as np

from engine.core.notices import Remedy, Suggestion
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.table import MADE_COLUMN_IDS, Table, role_of
from engine.core.text import Text, listing, shorten
from engine.io.cells.censored import upper_limit
from engine.stats.prepare.steps.base import COLUMNS
from engine.stats.prepare.steps.substitution import (
    MarkedCells,
    Reading,
    below_a_limit,
    dash,
    is_measured,
    marked_cells,
)

# Zero is a likely count where the least one is under this share of the greatest, or is a few at most.
NEAR_ZERO_SHARE, FEW = 0.25, 3


def not_detected(table: Table, recipe: Recipe) -> Suggestion | None:
    found = [c for c in _open(table, recipe, below_a_limit) if c.column.low >= 0 and not _was_reversed(c)]
    if not found:
        return None
    first = found[0]
    if np.isinf(first.numbers).any():
        why = Text("It may mean “not detected”: a low value, which is lost as a gap. Or it means “no data”.")
    else:
        why = _why_undecided(first)
    question = Text(
        "Take cells such as {cell} in {names} as half the least value of their column?",
        cell=_example(first),
        names=_names(found),
    )
    return Suggestion(question, why, _adding("not-detected", found, recipe), id="not-detected")


def above_limits(table: Table, recipe: Recipe) -> Suggestion | None:
    if not (found := [cells for cells in _open(table, recipe, upper_limit) if not _was_reversed(cells)]):
        return None
    question = Text(
        "Take cells such as {cell} in {names} at their limits?", cell=_example(found[0]), names=_names(found)
    )
    return Suggestion(
        question, _why_undecided(found[0]), _adding("at-limit", found, recipe), id="not-detected"
    )


def dashes(table: Table, recipe: Recipe) -> Suggestion | None:
    found = [cells for cells in _open(table, recipe, dash) if cells.are_counts]
    near_zero = sum(cells.column.low <= max(NEAR_ZERO_SHARE * cells.column.high, FEW) for cells in found)
    if not found or 2 * near_zero < len(found):
        return None
    why = Text(
        "Among counts, a dash often means none. As it is, they count as missing ({n:,} in all).",
        n=sum(len(cells.rows) for cells in found),
    )
    question = Text("Take the dashes in {names} as zeros?", names=_names(found))
    return Suggestion(question, why, _adding("dash-is-zero", found, recipe), id="dash-is-zero")


def _open(table: Table, recipe: Recipe, read: Reading) -> list[MarkedCells]:
    """Return such cells of the variables, and of the columns that are left out only for lack of them."""
    return [
        cells
        for cells in marked_cells(table, read)
        if role_of(cells.column, recipe) is Role.VARIABLE
        or (is_measured(cells.column) and cells.column.id not in recipe.roles)
    ]


def _was_reversed(cells: MarkedCells) -> bool:
    """A file's column with one limit was decided on opening. One that a step made may not have been."""
    return cells.is_plain and bool(np.isfinite(cells.numbers[0])) and cells.column.id < MADE_COLUMN_IDS


def _why_undecided(cells: MarkedCells) -> Text:
    name = shorten(cells.column.name)
    if cells.is_plain:
        return Text("As gaps, the most extreme values of {name} are lost.", name=name)
    if len(limits := np.unique(cells.numbers)) > 1:
        return Text(
            "{name} has several limits ({limits}), and their differences could make a component.",
            name=name,
            limits=listing([f"{limit:g}" for limit in limits.tolist()], 3),
        )
    return Text(
        "{share:.0%} of {name} lies beyond its limit, so it may be better left out.",
        share=cells.share,
        name=name,
    )


def _example(cells: MarkedCells) -> str:
    return f"“{shorten(cells.example)}”"


def _names(found: list[MarkedCells]) -> Text:
    return listing([cells.column.name for cells in found], 3)


def _adding(name: str, found: list[MarkedCells], recipe: Recipe) -> Remedy:
    step = StepSettings(name, {COLUMNS.name: [cells.column.name for cells in found]})
    return Remedy(Text("Give them values"), recipe={"steps": (*recipe.steps, step)})
