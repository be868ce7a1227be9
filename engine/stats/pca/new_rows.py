"""Rows outside the fit on a fitted model: those of other files, and those beyond the reference period."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np

from engine.core.arrays import Matrix
from engine.core.ignored import without_trace_of
from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import merged_levels, with_replaced, with_rows
from engine.core.table import (
    BlankedCells,
    Column,
    Guess,
    Levels,
    NumberColumn,
    Table,
    TextColumn,
    number_columns,
)
from engine.core.text import Plural, Text, listing
from engine.io.decisions.codes import read_like
from engine.io.decisions.percentages import in_fitted_units
from engine.stats.pca.analysis import project_rows
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.imputation import fit_imputer
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.prepared import can_fill, gaps_in_new_rows
from engine.stats.prepare.time_axis import outside_reference
from engine.stats.prepare.variables import loosely, matching_columns

# Every view asks for the same rows. For each result: what was last asked, and the answer.
_latest = WeakKeyDictionary[PcaResult, tuple[object, PcaResult]]()
_monitored = WeakKeyDictionary[PcaResult, PcaResult]()
# The column that says which of several new files a row came from.
FILE_COLUMN = "source_file"


def place(result: PcaResult, recipe: Recipe, table: Table, progress: Progress = no_progress) -> PcaResult:
    """Apply the model. A filling that the recipe asks for is learned now, if the fit had no need of it."""
    known = _latest.get(result)
    if known is None or known[0] != (table, recipe):
        known = _latest[result] = (table, recipe), _placed(result, recipe, table, progress)
    return known[1]


def _placed(result: PcaResult, recipe: Recipe, table: Table, progress: Progress) -> PcaResult:
    fitted = result.model.pipeline, result.table, result.values
    pipeline, table = read_as_fitted(*fitted, recipe, table, portion(progress, 0, 0.5))
    model = result.model if pipeline is result.model.pipeline else replace(result.model, pipeline=pipeline)
    placed = project_rows(model, table, portion(progress, 0.5, 1))
    return replace(placed, notices=(*mostly_empty(pipeline, table), *placed.notices))


def mostly_empty(pipeline: Pipeline, table: Table) -> list[Notice]:
    """Call out, file by file, the variables that are over half empty there but were not in the fit."""
    files, notices = files_of(table), []
    pairs = zip(matching_columns(pipeline, table), pipeline.variables, strict=True)
    gaps = {
        new.name: np.bincount(files.codes, np.isnan(new.values)) / files.counts()
        for new, old in pairs
        if new.missing and 2 * old.missing <= len(old.values)
    }
    why = Text("the rows with gaps are left out.")
    if pipeline.imputer:
        why = Text("its gaps are filled from the other variables, so a fault in it can go unseen.")
    for code, file in enumerate(files.names):
        if names := [f"{name} ({shares[code]:.0%})" for name, shares in gaps.items() if shares[code] > 0.5]:
            what = Plural(
                "{names} is mostly empty in {file}",
                "{names} are mostly empty in {file}",
                len(names),
                names=listing(names),
                file=file,
            )
            notices.append(Notice(what, why, urgent=True))
    return notices


def files_of(table: Table) -> Levels:
    """Return the file that each of the new rows came from."""
    for column in table.columns:
        if column.name == FILE_COLUMN and not column.missing:
            return column.levels
    return Levels(np.zeros(len(table), np.int32), [table.name])


def appended(earlier: Table, later: Table) -> Table:
    """Put one file's rows under another's. Columns are matched by name, and a last one names the files."""
    parts = earlier, in_fitted_units(later, earlier, loosely)
    named = [{loosely(c.name): c for c in part.columns if c.name != FILE_COLUMN} for part in parts]
    ids = {name: key for key, name in enumerate(named[0] | named[1], 1)}
    columns = [_stacked(key, [own.get(name) for own in named], parts) for name, key in ids.items()]
    files, blanked = merged_levels(list(map(files_of, parts))), []
    for part, start in zip(parts, (0, len(earlier)), strict=True):
        for key, (rows, texts) in part.blanked.by_column(part.row_ids).items():
            blanked.append(BlankedCells.in_column(ids[loosely(part.by_id[key].name)], rows + start, texts))
    return Table(
        " + ".join(files.names),
        (*columns, TextColumn(len(ids) + 1, FILE_COLUMN, files, Guess(Role.LABEL))),
        np.arange(len(files.codes)),
        tuple(replace(notice, about=(), remedy=None) for part in parts for notice in part.notices),
        missing_codes=earlier.missing_codes,
        blanked=BlankedCells.union(blanked),
        percentages=frozenset(ids[name] for name, c in named[0].items() if c.id in earlier.percentages),
    )


def _stacked(key: int, columns: Sequence[Column | None], tables: Sequence[Table]) -> Column:
    first = next(column for column in columns if column)
    pairs = list(zip(columns, map(len, tables), strict=True))
    if any(isinstance(column, TextColumn) and column.levels.names for column in columns):
        levels = [column.levels if column else Levels(np.full(rows, -1), []) for column, rows in pairs]
        return TextColumn(key, first.name, merged_levels(levels), first.guess)
    values = [c.values if isinstance(c, NumberColumn) else np.full(rows, np.nan) for c, rows in pairs]
    return number_columns([key], [first.name], np.concatenate(values)[None], [first.guess])[0]


def monitored_rows(result: PcaResult, recipe: Recipe, progress: Progress = no_progress) -> PcaResult | None:
    """Place the table's own rows that lie outside the reference period, if there are any."""
    table, pipeline = result.table, result.model.pipeline
    if result not in _monitored:
        positions = np.flatnonzero(outside_reference(table, recipe) & ~recipe.excluded.mask(table.row_ids))
        if not len(positions):
            return None
        part = with_rows(table, positions)
        pipeline = with_imputer(pipeline, result.values, recipe, part, portion(progress, 0, 0.5))
        placed = project_rows(replace(result.model, pipeline=pipeline), part, portion(progress, 0.5, 1))
        own = replace(placed.require_rows(), rows=positions[placed.rows])
        _monitored[result] = replace(placed, table=table, placed=own)
    return _monitored[result] if len(_monitored[result].rows) else None


def with_imputer(
    pipeline: Pipeline, values: Matrix, recipe: Recipe, table: Table, progress: Progress
) -> Pipeline:
    """Monitoring fills by default, since a row that is left out can raise no alarm."""
    fills = recipe.missing in ("mean", "iterative") or (recipe.missing == "auto" and recipe.reference)
    if fills and pipeline.imputer is None and any(c.missing for c in matching_columns(pipeline, table)):
        return replace(pipeline, imputer=fit_imputer(values, pipeline.transform, recipe, progress))
    return pipeline


def read_as_fitted(
    pipeline: Pipeline,
    fitted: Table,
    values: Matrix,
    recipe: Recipe,
    table: Table,
    progress: Progress = no_progress,
) -> tuple[Pipeline, Table]:
    """Give a new table the steps and missing codes of the fitted one, whose prepared values are `values`.

    Return it after the pipeline, which gains the imputer that the recipe asks for if only now there are gaps.
    """
    table = in_fitted_units(table, fitted, loosely)
    table = _without_codes(without_left_out(pipeline.stepped(table), fitted, recipe), fitted, pipeline)
    columns = matching_columns(pipeline, table)
    gapped, (gaps, width) = [c.name for c in columns if c.missing], gaps_in_new_rows(pipeline, columns)
    pipeline = with_imputer(pipeline, values, recipe, table, progress)
    if pipeline.imputer and not can_fill(gaps, width).any():
        raise InputError(Text("Every row of {table} is over half empty.", table=table.name))
    if not pipeline.imputer and gaps.all():
        raise InputError(
            Text(
                "Every row of {table} has a gap in {names}. "
                "Choose a filling for missing cells to place them.",
                table=table.name,
                names=listing(gapped),
            )
        )
    return pipeline, table


def without_left_out(new: Table, fitted: Table, recipe: Recipe) -> Table:
    """Drop the columns that the user left out of the fitted table, which would otherwise label the rows."""
    left_out = recipe.ids_with(Role.IGNORED) | recipe.ids_with(Role.SUPPLEMENTARY)
    names = {loosely(column.name) for column in fitted.columns if column.id in left_out}
    names -= {loosely(column.name) for column in fitted.with_role(recipe, Role.VARIABLE)}
    return without_trace_of(new, [column.id for column in new.columns if loosely(column.name) in names])


def _without_codes(table: Table, fitted: Table, pipeline: Pipeline) -> Table:
    columns = matching_columns(pipeline, table)
    read = map(read_like, columns, pipeline.variables, repeat(fitted.missing_codes))
    blanked = [new for new, old in zip(read, columns, strict=True) if new is not old]
    return with_replaced(table, blanked) if blanked else table


def labelling_recipe(pipeline: Pipeline, new: Table) -> Recipe:
    """Return roles for another file: the model's variables are variables, and the rest label the rows."""
    variables = {column.id for column in matching_columns(pipeline, new)}
    return Recipe(roles={c.id: Role.VARIABLE if c.id in variables else Role.LABEL for c in new.columns})
