"""The options that make the recipe."""

import csv
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.core.notices import InputError
from engine.core.recipe import LABEL_ROLES, Recipe, Role, RowSet, StepSettings
from engine.core.table import Column, Table, TextColumn, can_be_variable
from engine.core.text import Text, shorten, tr
from engine.stats.prepare.prepared import MISSING_RULES
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.step_lists import STEP_LISTS, load_list
from engine.stats.prepare.steps import STEPS, apply_table_steps, parse_step
from engine.stats.prepare.steps.lineage import columns_ever_in
from engine.stats.prepare.steps.logarithm import with_logarithm
from engine.stats.prepare.time_axis import time_axis
from engine.stats.prepare.variables import can_take, columns_named, for_export, roles_for_names, with_new_role
from engine.teach.conventions.presets import PRESETS


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(tr("give a whole number from 1 up, not “{text}”", text=text))
    return int(text)


def name_list(text: str) -> list[str]:
    names = [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]
    if not names:
        raise ArgumentTypeError(tr("name at least one column"))
    return names


def step(text: str) -> StepSettings:
    try:
        return parse_step(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise ArgumentTypeError(tr("give a whole number from 0 to 4294967295, not “{text}”", text=text))
    return int(text)


def period(text: str) -> tuple[str, str]:
    """One time stands for both ends, so 2004-05 is that month."""
    start, dots, end = text.partition("..")
    return start, end if dots else start


def rows_named(table: Table, recipe: Recipe, names: Sequence[str]) -> RowSet:
    """A name is the text of a cell in a label or group column or, where none has it, a row's position."""
    texts = [c.levels for c in table.with_role(recipe, *LABEL_ROLES, Role.GROUP) if isinstance(c, TextColumn)]
    chosen = np.zeros(len(table), bool)
    for name in names:
        if holding := next((levels for levels in texts if name in levels.names), None):
            chosen |= holding.codes == list(holding.names).index(name)
        elif name.isdecimal() and 1 <= int(name) <= len(table):
            chosen[int(name) - 1] = True
        else:
            raise InputError(Text("No row has the label or the position “{name}”.", name=shorten(name)))
    return RowSet(table.row_ids[chosen])


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("fitting")).add_argument
    add("--columns", type=name_list, metavar="LIST", help=tr("the variables, by name or 1-based position"))
    for option, purpose in {
        "--supplementary": tr("numeric columns to relate to the components without fitting them"),
        "--ignore": tr("columns to leave out of the analysis and of every file written"),
    }.items():
        add(option, type=name_list, default=[], metavar="LIST", help=purpose)
    add("--subject", metavar="COLUMN", help=tr("rows that share a value of this column are replicates"))
    add("--time", metavar="COLUMN", help=tr("the column that puts the rows in order of time"))
    add(
        "--independent-rows", action="store_true", help=tr("guess no subject or time, and look for no copies")
    )
    add(
        "--reference",
        type=period,
        metavar="FROM..TO",
        help=tr("fit on this period, and monitor the other rows"),
    )
    add(
        "--exclude",
        type=name_list,
        metavar="LIST",
        help=tr("rows to leave out, by label or 1-based position"),
    )
    purpose = tr(
        "a preparation step, as NAME or NAME=VALUES; repeat it for more ({names})", names=", ".join(STEPS)
    )
    add("--step", type=step, action="append", metavar="STEP", help=purpose)
    add(
        "--no-default-steps",
        action="store_true",
        help=tr("take no step that was not asked for, such as scoring answers or halving limits"),
    )
    add("--prepare", choices=STEP_LISTS, help=tr("the ready-made steps and scaling for this kind of data"))
    add("--steps-from", type=Path, metavar="FILE", help=tr("start from a saved list of steps"))
    add("--save-steps", type=Path, metavar="FILE", help=tr("save the steps, filling and scaling as a list"))
    add("--scale", choices=SCALINGS, help=tr("the scaling (default: zscore)"))
    add("--log", action="store_true", help=tr("take natural logarithms before scaling"))
    add("--log1p", action="store_true", help=tr("take natural logarithms of x + 1, for counts with zeros"))
    add("--divisor", choices=["n-1", "n"], help=tr("what variances divide by (default: n-1)"))
    add("--convention", choices=PRESETS, help=tr("use another tool's divisors, signs and loadings"))
    add("--components", type=positive, metavar="K", help=tr("how many components to keep"))
    add("--missing", choices=MISSING_RULES, help=tr("what to do about missing cells"))
    add("--seed", type=seed, metavar="N", help=tr("the seed of everything random (default: 0)"))


def with_steps(recipe: Recipe, arguments: Namespace) -> Recipe:
    if arguments.steps_from:
        recipe = load_list(arguments.steps_from).applied_to(recipe)
        recipe = recipe.changed(steps=(*recipe.steps, *(arguments.step or ())))
    else:
        recipe = recipe.changed(steps=tuple(arguments.step or recipe.steps))
    if arguments.log or arguments.log1p:
        recipe = recipe.changed(steps=with_logarithm(recipe.steps, "log1p" if arguments.log1p else "log"))
    return recipe


def recipe_for(table: Table, arguments: Namespace, recipe: Recipe) -> Recipe:
    """Change only what the options name, in a recipe that already has its steps."""
    if arguments.convention:
        recipe = PRESETS[arguments.convention].applied_to(recipe)
    if arguments.divisor:
        recipe = recipe.changed(ddof=int(arguments.divisor == "n-1"), covariance_ddof=None)
    given = {
        "missing": arguments.missing,
        "scaling": arguments.scale,
        "components": arguments.components,
        "seed": arguments.seed,
    }
    recipe = recipe.changed(**{name: value for name, value in given.items() if value is not None})
    # The options may name rows and columns that a step makes.
    table = apply_table_steps(table, recipe)
    recipe = _with_dependence(table, _with_roles(table, recipe, arguments), arguments)
    if arguments.exclude:
        recipe = recipe.changed(
            excluded=rows_named(apply_table_steps(table, recipe), recipe, arguments.exclude)
        )
    if arguments.reference:
        axis = time_axis(apply_table_steps(table, recipe), recipe.changed(reference=None))
        recipe = recipe.changed(reference=axis.period(*arguments.reference))
    return recipe


def _ignored(table: Table, arguments: Namespace) -> list[Column]:
    """A column that a pivot or an average drops is still in the project, unless it is ignored."""
    if not arguments.ignore:
        return []
    return columns_named(replace(table, columns=tuple(columns_ever_in(table).values())), arguments.ignore)


def _with_roles(table: Table, recipe: Recipe, arguments: Namespace) -> Recipe:
    variables, ignored = columns_named(table, arguments.columns or ()), _ignored(table, arguments)
    supplementary = columns_named(table, arguments.supplementary)
    target = columns_named(table, [] if arguments.target is None else [arguments.target])
    if both := {*ignored} & {*variables, *supplementary, *target} or {*variables} & {*supplementary}:
        raise InputError(Text("Two options give {name} different roles.", name=shorten(both.pop().name)))
    if words := [column.name for column in supplementary if not can_be_variable(column)]:
        raise InputError(
            Text("{name} holds no numbers, so it cannot be supplementary.", name=shorten(words[0]))
        )
    if variables:
        # What a project ignores stays ignored unless it is named.
        hidden = dict.fromkeys(recipe.ids_with(Role.IGNORED) - {c.id for c in variables}, Role.IGNORED)
        recipe = recipe.changed(roles=roles_for_names(table, arguments.columns) | hidden, selections=())
    return with_new_role(with_new_role(recipe, supplementary, Role.SUPPLEMENTARY), ignored, Role.IGNORED)


def _with_dependence(table: Table, recipe: Recipe, arguments: Namespace) -> Recipe:
    """A subject or a time that is named takes the place of any other."""
    taken = columns_named(table, [*(arguments.columns or ()), *arguments.supplementary])
    taken += _ignored(table, arguments)
    for role, name in {Role.SUBJECT: arguments.subject, Role.TIME: arguments.time}.items():
        if name is not None or arguments.independent_rows:
            recipe = with_new_role(recipe, table.with_role(recipe, role), Role.LABEL)
        for column in columns_named(table, [] if name is None else [name]):
            if column in taken:
                raise InputError(Text("Two options give {name} different roles.", name=shorten(column.name)))
            if not can_take(column, role):
                raise InputError(
                    Text(
                        "{name} does not vary, so it cannot be a subject or a time.",
                        name=shorten(column.name),
                    )
                )
            recipe, taken = with_new_role(recipe, [column], role), [*taken, column]
    return recipe.changed(independent_rows=True) if arguments.independent_rows else recipe


def shareable(table: Table, recipe: Recipe, arguments: Namespace) -> tuple[Table, Recipe]:
    """Return what --out may save as a project: no ignored column, and none that --columns passed over."""
    if arguments.columns:
        named = {recipe.method.target, *(c.id for c in columns_named(table, arguments.supplementary))}
        recipe = recipe.with_roles(dict.fromkeys(recipe.ids_with(Role.SUPPLEMENTARY) - named, Role.IGNORED))
    return for_export(table, recipe)
