"""Another file's rows on a fitted model."""

from dataclasses import replace
from itertools import repeat
from weakref import WeakKeyDictionary

from engine.core.arrays import Matrix
from engine.core.ignored import without_trace_of
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import with_replaced
from engine.core.table import Table
from engine.core.text import Text, listing
from engine.io.decisions.codes import read_like
from engine.io.decisions.percentages import in_fitted_units
from engine.stats.pca.analysis import project_rows
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.imputation import fit_imputer
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.prepared import can_fill, gaps_in_new_rows
from engine.stats.prepare.variables import loosely, matching_columns

# Every view asks for the same rows. For each result: what was last asked, and the answer.
_latest = WeakKeyDictionary[PcaResult, tuple[object, PcaResult]]()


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
    return project_rows(model, table, portion(progress, 0.5, 1))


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
    if gapped and pipeline.imputer is None and recipe.missing in ("mean", "iterative"):
        pipeline = replace(pipeline, imputer=fit_imputer(values, pipeline.transform, recipe, progress))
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
