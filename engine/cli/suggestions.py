"""Answering suggestions with --accept and --decline, and printing those that stay open."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from engine.cli import fitting
from engine.core.notices import SUGGESTION_IDS, InputError, Suggestion
from engine.core.recipe import Recipe, RowSet
from engine.core.table import Table
from engine.core.text import Text, shorten, tr
from engine.stats.prepare.step_lists import STEP_LISTS
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.prepare.steps.defaults import with_default_steps
from engine.stats.suggestions import suggestions_for_source


def id_list(text: str) -> list[str]:
    ids = [part.strip() for part in text.split(",")]
    if unknown := [key for key in ids if key not in SUGGESTION_IDS]:
        choices = ", ".join(SUGGESTION_IDS)
        raise ArgumentTypeError(
            tr("give one of {choices}, not “{text}”", choices=choices, text=shorten(unknown[0]))
        )
    return ids


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("suggestions")).add_argument
    for option, purpose in {
        "--accept": tr("answer Yes to these suggestions, in order"),
        "--decline": tr("answer No to these suggestions"),
    }.items():
        add(option, type=id_list, action="extend", default=[], metavar="ID,ID", help=purpose)


def answered(
    arguments: Namespace, load: Callable[[Namespace], tuple[Table, Recipe | None]]
) -> tuple[Table, Recipe]:
    """Return the table and its recipe. Steps from options come first; other options have the last word."""
    if both := set(arguments.accept) & set(arguments.decline):
        raise InputError(Text("The suggestion “{id}” is both accepted and declined.", id=min(both)))
    table, saved = load(arguments)
    start = fitting.with_steps(saved or Recipe(), arguments)
    declined = {*start.declined, *arguments.decline} - {*arguments.accept}
    start = start.changed(declined=tuple(sorted(declined)))

    def decided(recipe: Recipe, earlier: Table | None = None) -> Recipe:
        return recipe if saved or arguments.no_default_steps else with_default_steps(table, recipe, earlier)

    recipe = decided(start)
    for key in arguments.accept:
        found = _open(table, recipe, arguments)
        ids = [each.id for each in found]
        if key not in ids:
            raise _not_offered(key, ids)
        # One id may stand for several questions, as for two different codes.
        for turn in range(ids.count(key)):
            found = _open(table, recipe, arguments) if turn else found
            if not (left := [each for each in found if each.id == key]):
                break
            if (remedy := left[0].remedy) is None or (remedy.reading and saved):
                raise InputError(Text("Accepting “{id}” needs the original file, not a project.", id=key))
            recipe = remedy.applied_to(recipe)
            if remedy.reading:
                arguments.accepted_reading = {**arguments.accepted_reading, **remedy.reading}
                earlier, (table, _) = table, load(arguments)
                recipe = decided(start) if "transpose" in remedy.reading else decided(recipe, earlier)
    if arguments.prepare:
        # The list is made for the variables that the options choose.
        chosen = fitting.recipe_for(table, arguments, recipe)
        recipe = (
            STEP_LISTS[arguments.prepare].remedy(apply_table_steps(table, chosen), chosen).applied_to(recipe)
        )
    accepted_rows = np.setdiff1d(recipe.excluded.ids, start.excluded.ids)
    recipe = fitting.recipe_for(table, arguments, recipe)
    return table, recipe.changed(excluded=RowSet(np.union1d(recipe.excluded.ids, accepted_rows)))


def _open(table: Table, recipe: Recipe, arguments: Namespace) -> list[Suggestion]:
    # The options may name columns that exist only once a suggestion has been accepted.
    with suppress(InputError):
        recipe = fitting.recipe_for(table, arguments, recipe).changed(scaling=recipe.scaling)
    return suggestions_for_source(table, recipe)


def _not_offered(key: str, open_ids: list[str]) -> InputError:
    if ids := ", ".join(dict.fromkeys(open_ids)):
        return InputError(Text("“{id}” is not suggested at this point; these are: {ids}.", id=key, ids=ids))
    return InputError(Text("“{id}” is not suggested at this point, and neither is anything else.", id=key))


def as_fields(suggestions: Sequence[Suggestion]) -> dict[str, object]:
    return {"suggestions": [{"id": each.id, "text": str(each)} for each in suggestions]}


def as_line(suggestion: Suggestion) -> str:
    return tr(
        "{suggestion} Answer with --accept {id} or --decline {id}.", suggestion=suggestion, id=suggestion.id
    )


def around(summary: str, suggestions: Sequence[Suggestion]) -> str:
    """Put doubts about the table before the summary, and advice after it."""
    doubts = "\n".join(as_line(each) for each in suggestions if each.is_doubt)
    advice = "\n".join(as_line(each) for each in suggestions if not each.is_doubt)
    return "\n\n".join(filter(None, [doubts, summary, advice]))
