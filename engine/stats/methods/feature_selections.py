"""How the methods treat feature selections. Supervised ones ignore them, to avoid leakage."""

from dataclasses import replace

from engine.core.notices import Notice, Remedy
from engine.core.recipe import Recipe, Role
from engine.core.table import Table
from engine.core.text import Plural, Text, shorten, tr
from engine.stats.methods.registry import method_named
from engine.stats.prepare.selections import active_selections, selection_notices


def predicts(table: Table, recipe: Recipe) -> bool:
    return recipe.method.target in table.by_id and method_named(recipe.method.name).target != "ignores"


def restored_variables(table: Table, recipe: Recipe) -> list[int]:
    """Return the ids of the variables that the method uses although the PCA does not.

    Variables selected with every row's target in view would score well on those rows, even as noise.
    """
    if not predicts(table, recipe):
        return []
    return [
        key
        for one in active_selections(table, recipe)
        if one.target and not one.binding
        for key in one.left_out
    ]


def for_method(table: Table, recipe: Recipe) -> tuple[Recipe, list[Notice]]:
    """Return the recipe with the variables that its method uses, and what there is to say about them."""
    back = restored_variables(table, recipe)
    own = recipe.with_roles(dict.fromkeys(back, Role.VARIABLE))
    if not back:
        return own, selection_notices(table, own)
    what = Plural(
        "{n:,} unselected variable is used here", "{n:,} unselected variables are used here", len(back)
    )
    why = Text("the selection saw every row's target, so a score from its variables alone would be too high.")
    binding = tuple(replace(one, binding=True) for one in recipe.selections)
    remedy = Remedy(Text("Leave them out"), recipe={"selections": binding})
    return own, [Notice(what, why, remedy), *selection_notices(table, own)]


def selection_sentences(table: Table, recipe: Recipe) -> list[str]:
    """For the methods section of a paper, and for the caption of a figure."""
    sentences = []
    for one in active_selections(table, recipe):
        facts = {"method": method_named(one.method).title, "kept": one.kept, "offered": one.offered}
        sentences.append(
            tr("A selection of variables ({method}) had first kept {kept:,} of {offered:,}.", **facts)
        )
        if one.target:
            sentences.append(
                tr(
                    "It was made for {target} on these same observations, so any pattern, test or score "
                    "that involves {target} is biased in its favour.",
                    target=shorten(one.target, 60),
                )
            )
    return sentences
