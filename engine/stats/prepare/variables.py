"""Which columns enter the fit, a notice for each kind that does not, and their matches in another table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.ignored import without_trace_of
from engine.core.notices import InputError, Notice, Remedy
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.table import (
    MADE_ROW_IDS,
    BlankedCells,
    Column,
    Guess,
    NumberColumn,
    Table,
    can_be_variable,
    role_of,
)
from engine.core.text import Plural, Text, listing, shorten, tr
from engine.io.remap import excluding_only, recipe_for
from engine.io.roles import CONSTANT
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.steps import apply_table_steps, is_table_step, without_columns
from engine.stats.prepare.steps.lineage import applied_steps, shareable_steps, source_of

# Of more constant columns than this, a notice gives the number instead of the names.
_MANY_COLUMNS = 10


def choose_variables(table: Table, recipe: Recipe) -> tuple[list[NumberColumn], list[Notice]]:
    variables: list[NumberColumn] = []
    set_aside: dict[Guess, list[Column]] = {}
    roles, length, variable = recipe.roles, len(table), Role.VARIABLE
    for column in table.columns:
        if roles.get(column.id, column.guess.role) is not variable:
            if column.id not in roles:
                set_aside.setdefault(column.guess, []).append(column)
        elif not isinstance(column, NumberColumn):
            raise InputError(
                Text("{name} holds text, so it cannot be a variable.", name=shorten(column.name))
            )
        elif column.missing == length:
            raise InputError(Text("{name} is empty, so it cannot be a variable.", name=shorten(column.name)))
        else:
            variables.append(column)
    if not variables:
        raise _no_variables(table, recipe)
    return variables, [left_out_notice(guess, columns) for guess, columns in set_aside.items()]


def left_out_notice(guess: Guess, columns: Sequence[Column]) -> Notice:
    count, names = len(columns), listing([column.name for column in columns], 3)
    why = guess.why or Text("it is not a variable.")
    what = {
        Role.GROUP: Plural("{names} is a group", "{names} are groups", count, names=names),
        Role.LABEL: Plural("{names} is a label", "{names} are labels", count, names=names),
        Role.SUBJECT: Plural("{names} is the subject", "{names} are the subject", count, names=names),
        Role.TIME: Plural("{names} is the time", "{names} are the time", count, names=names),
    }.get(guess.role, Plural("{names} is left out", "{names} are left out", count, names=names))
    # Of hundreds of genes, the reason says more than the first few names.
    if count > _MANY_COLUMNS and guess is CONSTANT:
        what = Plural("{n:,} constant column is left out", "{n:,} constant columns are left out", count)
        why = Text("a constant carries no information ({names}).", names=names)
    usable = {c.id: Role.VARIABLE for c in columns if isinstance(c, NumberColumn) and c.low < c.high}
    remedy = Remedy(Plural("Use as a variable", "Use as variables", len(usable)), roles=usable)
    routine = not any(isinstance(column, NumberColumn) for column in columns)
    if guess.role in (Role.SUBJECT, Role.TIME):
        labels = {column.id: Role.LABEL for column in columns}
        label, otherwise = Text("Treat the rows as independent"), remedy if usable else None
        return Notice(what, why, Remedy(label, labels, {"independent_rows": True}, otherwise=otherwise))
    return Notice(what, why, remedy if usable else None, routine)


def _no_variables(table: Table, recipe: Recipe) -> InputError:
    numeric = [c for c in table.columns if isinstance(c, NumberColumn) and c.missing < len(table)]
    if all(column.missing == len(table) for column in table.columns):
        return InputError(Text("The table is empty: type or paste some numbers."))
    if not numeric:
        return InputError(Text("No column holds numbers, so there is nothing to analyse."))
    if any(column.id in recipe.roles for column in numeric):
        return InputError(Text("No variable is chosen: tick at least one."))
    if all(column.missing == len(table) - 1 for column in numeric):
        return InputError(Text("PCA needs at least two rows, and this table has {n}.", n=1))
    varying = [column for column in numeric if column.low < column.high and column.guess is not CONSTANT]
    if not varying:
        return all_constant()
    return InputError(
        Text(
            "No column looks like a measurement ({names}: {why})",
            names=listing([column.name for column in varying if column.guess is varying[0].guess]),
            why=varying[0].guess.why,
        ),
        Remedy(Text("Use every numeric column"), roles={column.id: Role.VARIABLE for column in varying}),
    )


def all_constant() -> InputError:
    return InputError(Text("Every numeric column is constant, so there is no variation to analyse."))


def columns_named(table: Table, names: Sequence[str]) -> list[Column]:
    """Find columns by name, then by name in any letter case, then by 1-based position."""
    if not names:
        return []
    by_name = {column.name: column for column in table.columns}
    by_folded_name = {column.name.casefold(): column for column in reversed(table.columns)}
    found = []
    for name in names:
        column = by_name.get(name) or by_folded_name.get(name.strip().casefold())
        if column is None and name.strip().isdecimal():
            column = table.by_id.get(int(name))
        if column is None:
            known = listing([column.name for column in table.columns], 8)
            raise InputError(
                Text("There is no column “{name}”; the columns are {known}.", name=shorten(name), known=known)
            )
        found.append(column)
    return found


def roles_for_names(table: Table, names: Sequence[str]) -> dict[int, Role]:
    """Return the roles that make exactly these columns the variables, and the other ones supplementary."""
    roles = {column.id: Role.SUPPLEMENTARY for column in table.columns if column.guess.role is Role.VARIABLE}
    return roles | {column.id: Role.VARIABLE for column in columns_named(table, names)}


def can_take(column: Column, role: Role) -> bool:
    if role in (Role.SUBJECT, Role.TIME):
        return column.low < column.high if isinstance(column, NumberColumn) else len(column.levels.names) > 1
    return role not in (Role.VARIABLE, Role.SUPPLEMENTARY) or can_be_variable(column)


def with_new_role(recipe: Recipe, columns: Sequence[Column], role: Role | None) -> Recipe:
    """Give columns a role where they can take it. None only takes them out of the fit."""
    roles = dict(recipe.roles)
    for column in columns:
        guessed, wanted = column.guess.role, role
        if wanted is None and role_of(column, recipe) is Role.VARIABLE:
            wanted = Role.SUPPLEMENTARY if guessed is Role.VARIABLE else guessed
        # A notice names a column that is ignored on a guess, but not one that the user ignores.
        if wanted is guessed and role is not Role.IGNORED:
            roles.pop(column.id, None)
        elif wanted and can_take(column, wanted):
            roles[column.id] = wanted
    keys = {column.id for column in columns}
    method, selections = recipe.method, [one.without(keys) for one in recipe.selections]
    if role is Role.IGNORED:
        names, unnamed = {column.name for column in columns}, tr("an ignored column")
        method = replace(method, target=None) if method.target in keys else method
        selections = [replace(one, target=unnamed) if one.target in names else one for one in selections]
    return recipe.changed(roles=roles, method=method, selections=tuple(selections))


def for_export(table: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """Return the table and the recipe without the ignored columns. They give the same numbers."""
    table, recipe = _with_private_steps_taken(apply_table_steps(table, recipe), recipe)
    ignored = table.with_role(recipe, Role.IGNORED)
    guessed: dict[Guess, list[Column]] = {}
    for column in ignored:
        if column.id not in recipe.roles:
            guessed.setdefault(column.guess, []).append(column)
    table = without_trace_of(table, [column.id for column in ignored])
    # What was decided for the user stays on record.
    decided = (replace(left_out_notice(*pair), remedy=None) for pair in guessed.items())
    table = replace(table, read_notices=(*table.read_notices, *decided))
    steps = without_columns(recipe.steps, {column.name for column in ignored})
    return table, recipe_for(recipe.changed(steps=steps), table)


def _with_private_steps_taken(stepped: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """Return the source; or, where table steps need an ignored column, the table after them."""
    source, redone = source_of(stepped), shareable_steps(stepped, recipe)
    if not (source.with_role(recipe, Role.IGNORED) or recipe.ids_with(Role.IGNORED)) or not (
        taken := len(applied_steps(stepped)) - len(redone)
    ):
        return source, recipe
    table = redone[0].input if redone else stepped
    gone = [at for at, step in enumerate(recipe.steps) if step.enabled and is_table_step(step)][:taken]
    steps: list[StepSettings | None] = list(recipe.steps)
    for at, step in zip(gone, (each.step for each in applied_steps(stepped)), strict=False):
        values = {one.name: step.values[one.name] for one in step.parameters if one.name in step.values}
        steps[at] = replace(recipe.steps[at], values=values) if step.is_idempotent else None
    recipe = recipe.changed(steps=tuple(filter(None, steps)))
    if table.row_ids[0] < MADE_ROW_IDS:
        return table, recipe
    excluded = excluding_only(recipe, np.flatnonzero(recipe.excluded.mask(table.row_ids)))
    blanked = (
        BlankedCells.in_column(key, *own) for key, own in table.blanked.by_column(table.row_ids).items()
    )
    return replace(table, row_ids=np.arange(len(table)), blanked=BlankedCells.union(blanked)), excluded


def matching_columns(pipeline: Pipeline, table: Table) -> list[NumberColumn]:
    """Return the column for each variable. Where no name is the same, one may differ in case and spacing."""
    features = [column.name for column in pipeline.variables]
    by_name, own = {column.name: column for column in table.columns}, set(features)
    if lacking := [name for name in features if name not in by_name]:
        spare = [column for column in table.columns if column.name not in own]
        offered, wanted = Counter(loosely(c.name) for c in spare), Counter(map(loosely, lacking))
        alike = {key: c for c in spare if offered[key := loosely(c.name)] == wanted[key] == 1}
        by_name |= {name: alike[loosely(name)] for name in lacking if loosely(name) in alike}
    if absent := [name for name in features if name not in by_name]:
        names = listing(absent, 8)
        raise InputError(
            Plural(
                "{table} has no column {names}.",
                "{table} has no columns {names}.",
                len(absent),
                table=table.name,
                names=names,
            )
        )
    columns = [by_name[name] for name in features]
    if words := [column.name for column in columns if not isinstance(column, NumberColumn)]:
        raise InputError(
            Text(
                "{table} has text where {names} should have numbers.", table=table.name, names=listing(words)
            )
        )
    return [column for column in columns if isinstance(column, NumberColumn)]


def loosely(name: str) -> str:
    return "".join(name.casefold().split())
