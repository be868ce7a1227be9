"""Feature selections that the user has applied to the PCA, and the notices that they call for."""

from dataclasses import replace

from engine.core.notices import Notice, Remedy
from engine.core.recipe import FeatureSelection, Recipe, Role
from engine.core.table import Table, can_be_variable
from engine.core.text import Plural, Text, shorten


def active_selections(table: Table, recipe: Recipe) -> list[FeatureSelection]:
    """Return those that still keep a variable out, each with only the variables that it does."""

    def is_out(key: int) -> bool:
        return (
            recipe.roles.get(key) is Role.SUPPLEMENTARY
            and key in table.by_id
            and can_be_variable(table.by_id[key])
        )

    current = (replace(one, left_out=tuple(filter(is_out, one.left_out))) for one in recipe.selections)
    return [one for one in current if one.left_out]


def selection_notices(table: Table, recipe: Recipe) -> list[Notice]:
    notices, current = [], active_selections(table, recipe)
    for one in current:
        method, count = one.method, len(one.left_out)
        remedy = Remedy(
            Plural("Restore {n:,} variable", "Restore {n:,} variables", count),
            dict.fromkeys(one.left_out, Role.VARIABLE),
            {"selections": tuple(other for other in current if other is not one)},
        )
        if one.target:
            what = Text("Selecting for {target} biases this result", target=shorten(one.target))
            why = Text(
                "the selection ({method}) saw every row's target, so even noise would seem to follow it.",
                method=method,
            )
        else:
            what = Plural("{n:,} unselected variable left out", "{n:,} unselected variables left out", count)
            why = Text("the selection ({method}) saw no target.", method=method)
        notices.append(Notice(what, why, remedy))
    return notices
