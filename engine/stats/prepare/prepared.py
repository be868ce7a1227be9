"""From a table to the complete matrix that a method is fitted to: which rows and columns, how imputed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.notices import InputError, Notice, Remedy, too_large
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Guess, NumberColumn, Table, as_matrix, is_constant
from engine.core.text import Plural, Text, listing
from engine.stats.prepare.imputation import MOST_ROUNDS, Imputer
from engine.stats.prepare.moments import SVD_CELLS, Moments, measure, measure_with_products
from engine.stats.prepare.pipeline import Pipeline, fit_pipeline, screened
from engine.stats.prepare.steps import active_steps, check_named_columns
from engine.stats.prepare.steps.base import NumericStep
from engine.stats.prepare.steps.counts import ZerosMissing
from engine.stats.prepare.steps.defaults import step_notices
from engine.stats.prepare.steps.filters import Present
from engine.stats.prepare.steps.lineage import applied_steps
from engine.stats.prepare.steps.matrix import as_rows, matrix_step, no_rows
from engine.stats.prepare.steps.spectra import SavitzkyGolay
from engine.stats.prepare.time_axis import FIT_ALL, outside_reference, time_axis
from engine.stats.prepare.variables import all_constant, choose_variables, left_out_notice, matching_columns

MISSING_RULES = {
    "auto": (Text("Automatic"), Text("Leave incomplete rows out if 80% of the rows remain; otherwise fill.")),
    "drop": (Text("Leave rows out"), Text("Use only the rows that have every variable.")),
    "mean": (
        Text("Fill with the mean"),
        Text("Mean imputation is quick, but it weakens correlations and can invent components."),
    ),
    "iterative": (
        Text("Fill by iterative PCA"),
        Text("Imputation: estimate each missing cell from the rest of its row."),
    ),
}
# Leaving out up to a fifth of the rows costs little, and assumes less than imputing does.
ENOUGH_COMPLETE_ROWS = 0.8
CONSTANT_IN_USE = Guess(
    Role.IGNORED, Text("a column that is constant in the rows used carries no information.")
)
NO_WAVELENGTH = Guess(Role.SUPPLEMENTARY, Text("a name without a wavelength has no place in the spectrum."))


@dataclass(frozen=True, eq=False)
class Prepared:
    """The rows and variables that a method is fitted to, complete and transformed but not yet scaled."""

    pipeline: Pipeline
    # Positions in the table of the rows used, ascending.
    rows: Indices
    # Those rows with any gaps filled, (n, p): in original units, but for steps that cannot be inverted.
    values: Matrix
    # Which cells were filled, if any were.
    gaps: Mask | None
    # The values after the pipeline's transform, and their moments. This is what gets scaled.
    inputs: Matrix
    moments: Moments
    notices: tuple[Notice, ...]

    @property
    def variables(self) -> Sequence[NumberColumn]:
        return self.pipeline.remaining


def prepare(table: Table, recipe: Recipe, progress: Progress = no_progress) -> Prepared:
    """The table steps have been applied to `table` already."""
    if matrix_step(recipe):
        raise InputError(no_rows().message, as_rows(recipe))
    variables, notices = usable_variables(table, recipe)
    prepared = prepare_variables(table, recipe, variables, progress)
    return replace(prepared, notices=(*step_notices(table, recipe), *prepared.notices, *notices))


def usable_variables(table: Table, recipe: Recipe) -> tuple[list[NumberColumn], list[Notice]]:
    if len(table) < 2:
        raise InputError(Text("PCA needs at least two rows, and this table has {n}.", n=len(table)))
    return choose_variables(table, recipe)


def prepare_variables(
    table: Table, recipe: Recipe, variables: list[NumberColumn], progress: Progress, for_pca: bool = False
) -> Prepared:
    """Of the table it needs only the rows' ids and the steps, so its other columns make no difference."""
    check_named_columns(table, recipe)
    rows, imputes, notices = _choose_rows(table, recipe, variables)
    values = as_matrix(variables, rows)

    if len(rows) == len(table):
        low, high = np.array([c.low for c in variables]), np.array([c.high for c in variables])
    else:
        low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    flat = is_constant(low, high) | np.isnan(low)
    if flat.all():
        raise all_constant()
    keep = ~flat
    keep[flat] = [column.id in recipe.roles for column in compress(variables, flat)]
    keep &= ~np.isnan(low)
    # A column that is constant in the table is not so once its rows have been normalised.
    normalises = any(isinstance(step, NumericStep) and step.normalises for step in active_steps(recipe))
    notices += _constant_notices(variables, flat & (not normalises), keep)
    if not keep.all():
        variables, values = list(compress(variables, keep)), values.T[keep].T

    raw, learning = values, portion(progress, 0, 0.4)
    # These steps can leave gaps in a fold even where they leave none in the table.
    imputes |= any(isinstance(step, ZerosMissing | Present) for step in active_steps(recipe))
    pipeline, values = fit_pipeline(raw, variables, recipe, imputes, learning, (rows, table.row_ids))
    notices += _outside_spectrum_notices(pipeline)
    pipeline = replace(pipeline, table_steps=tuple(applied.step for applied in applied_steps(table)))
    values, gaps, inputs = _complete(pipeline, values, rows, portion(progress, 0.4, 0.9))
    if pipeline.imputer and gaps is not None:
        notices.insert(
            0, _imputation_notice(pipeline.imputer, int(np.count_nonzero(gaps)), len(rows), recipe)
        )
    tall = inputs.size > SVD_CELLS and len(inputs) > inputs.shape[1]
    limits = None
    if values is raw and not pipeline.transform.rows:
        # Invertible steps are increasing, so they take the extremes to the extremes.
        low, high = pipeline.transform.apply_steps(np.array([low[keep], high[keep]]))
        limits = low, high
    moments = (measure_with_products if tall and for_pca else measure)(
        inputs, portion(progress, 0.9 if imputes else 0, 1), limits
    )
    if not np.isfinite(moments.deviation).all():
        raise too_large()
    if moments.constant.all():
        raise InputError(Text("After scaling each row, all the rows are the same."))
    return Prepared(pipeline, rows, values, gaps, inputs, moments, tuple(notices))


def _complete(
    pipeline: Pipeline, values: Matrix, rows: Indices, progress: Progress
) -> tuple[Matrix, Mask | None, Matrix]:
    """Return the values with their gaps filled, where those were, and the inputs."""
    gaps = np.isnan(values) if pipeline.imputer else None
    if pipeline.imputer and gaps is not None and gaps.any():
        values = pipeline.imputer.fill(values, progress)
    else:
        gaps = None
    pipeline.transform.check_rows(values, rows)
    return values, gaps, pipeline.transform(values)


def prepare_new_rows(
    pipeline: Pipeline, table: Table, progress: Progress = no_progress
) -> tuple[Indices, Matrix, Mask | None, Matrix, list[Notice]]:
    """Take other rows through a fitted pipeline. Return their rows, values, gaps and inputs, as in Prepared.

    The table steps have been applied to `table` already.
    """
    variables = matching_columns(pipeline, table)
    counts, width = gaps_in_new_rows(pipeline, variables)
    rows = np.flatnonzero(can_fill(counts, width) if pipeline.imputer else counts == 0)
    values = pipeline.apply_steps(as_matrix(variables, rows), check=(rows, None))
    values, gaps, inputs = _complete(pipeline, values, rows, progress)
    notices = []
    if left_out := len(table) - len(rows):
        what = Plural("{n:,} incomplete row left out", "{n:,} incomplete rows left out", left_out)
        dropped = Notice(what, Text("choose a filling for missing cells to place them."))
        notices.append(half_empty_notice(left_out) if pipeline.imputer else dropped)
    if gaps is not None:
        what = Plural("{n:,} missing cell filled", "{n:,} missing cells filled", int(np.count_nonzero(gaps)))
        notices.append(Notice(what, Text("the imputation was learned from the rows of the fit.")))
    return rows, values, gaps, inputs, notices


def gaps_in_new_rows(pipeline: Pipeline, variables: Sequence[NumberColumn]) -> tuple[Indices, int]:
    """Return how many variables each row lacks, and of how many."""
    if (x := pipeline.screened(variables)) is None:
        return count_gaps(variables, len(variables[0].values)), len(variables)
    return np.isnan(x).sum(axis=1), x.shape[1]


def count_gaps(variables: Sequence[NumberColumn], length: int) -> Indices:
    """Return how many of the variables each row lacks."""
    gaps = np.zeros(length, np.int32)
    for column in variables:
        if column.missing:
            gaps += np.isnan(column.values)
    return gaps


def rule_for(recipe: Recipe, gaps: Indices, variables: int) -> str:
    """Return the rule for missing cells, with "auto" settled by how many variables each row lacks."""
    if recipe.missing != "auto":
        return recipe.missing
    enough = ENOUGH_COMPLETE_ROWS * np.count_nonzero(gaps < variables)
    return "drop" if np.count_nonzero(gaps == 0) >= enough else "iterative"


def can_fill(gaps: Indices, variables: int) -> Mask:
    """Say which rows are at most half empty. Any other would be more estimate than measurement."""
    return 2 * gaps <= variables


def half_empty_notice(count: int) -> Notice:
    what = Plural("{n:,} row over half empty left out", "{n:,} rows over half empty left out", count)
    return Notice(what, Text("most of such a row would be estimated, not measured."))


def _choose_rows(
    table: Table, recipe: Recipe, variables: list[NumberColumn]
) -> tuple[Indices, bool, list[Notice]]:
    """Return the rows to use, whether any has gaps to fill, and the notices."""
    included = ~recipe.excluded.mask(table.row_ids)
    wanted = included & ~outside_reference(table, recipe)
    gaps, width = count_gaps(variables, len(table)), len(variables)
    if (x := screened(variables, np.flatnonzero(wanted), recipe)) is not None:
        gaps[wanted], width = np.isnan(x).sum(axis=1), x.shape[1]
    complete, observed = wanted & (gaps == 0), wanted & (gaps < width)
    counts = (int(np.count_nonzero(mask)) for mask in (wanted, observed, complete))
    wanted_count, observed_count, complete_count = counts
    rule = rule_for(recipe, gaps[wanted], width)
    fillable = wanted & can_fill(gaps, width)
    fillable_count = int(np.count_nonzero(fillable))

    notices = []
    fill = (
        Remedy(Text("Fill them"), recipe={"missing": "iterative"})
        if fillable_count > complete_count
        else None
    )
    if rule != "drop" and observed_count > fillable_count:
        notices.append(half_empty_notice(observed_count - fillable_count))
    if rule == "drop" and (dropped := observed_count - complete_count):
        what = Plural("{n:,} incomplete row left out", "{n:,} incomplete rows left out", dropped)
        names = listing(
            [column.name for column in variables if column.missing]
            or [c.name for c in variables if c.low <= 0 <= c.high]
        )
        notices.append(Notice(what, Text("values are missing in {names}.", names=names), fill))
    if empty := wanted_count - observed_count:
        what = Plural("{n:,} row with no values left out", "{n:,} rows with no values left out", empty)
        notices.append(
            Notice(what, Text("every variable is missing there, so there is nothing to fill from."))
        )
    restore = Remedy(Text("Bring them back"), recipe={"excluded": RowSet()})
    if excluded := len(table) - int(np.count_nonzero(included)):
        what = Plural("{n:,} row excluded", "{n:,} rows excluded", excluded)
        notices.insert(0, Notice(what, Text("the fit was made without them, as you asked."), restore))

    if recipe.reference:
        period = time_axis(table, recipe).describe(recipe.reference)
        if observed_count < 2:
            few = Text("The reference period, {period}, has fewer than two rows with values.", period=period)
            raise InputError(few, FIT_ALL)
        others = len(table) - excluded - wanted_count
        why = Plural("the other row is monitored.", "the other {n:,} rows are monitored.", others)
        notices.insert(0, Notice(Text("Fitted on {period}", period=period), why, FIT_ALL))

    rows = np.flatnonzero(complete if rule == "drop" else fillable)
    if fillable_count < 2 <= observed_count:
        raise InputError(Text("Fewer than two rows have half of the variables: use fewer variables."))
    if len(rows) < 2 <= observed_count:
        raise InputError(Text("Fewer than two rows are complete: fill the missing cells instead."), fill)
    if len(rows) < 2:
        raise InputError(Text("Fewer than two rows with values are left."), restore if excluded else None)
    return rows, rule != "drop" and fill is not None, notices


def _outside_spectrum_notices(pipeline: Pipeline) -> list[Notice]:
    filters = [fitted for fitted in pipeline.steps if isinstance(fitted.step, SavitzkyGolay)]
    if not filters or filters[0].step.kept is None:
        return []
    spectrum = set(filters[0].remaining)
    others = [column for column in filters[0].variables if column not in spectrum]
    notice = left_out_notice(NO_WAVELENGTH, others)
    return [Notice(notice.what, notice.why)]


def _constant_notices(variables: list[NumberColumn], flat: Mask, keep: Mask) -> list[Notice]:
    notices = []
    if dropped := list(compress(variables, ~keep)):
        notice = left_out_notice(CONSTANT_IN_USE, dropped)
        notices.append(Notice(notice.what, notice.why))
    if kept := [column.name for column in compress(variables, flat & keep)]:
        what = Plural("{names} is constant", "{names} are constant", len(kept), names=listing(kept, 3))
        notices.append(Notice(what, Text("a constant has no weight in any component.")))
    return notices


def _imputation_notice(imputer: Imputer, gaps: int, rows: int, recipe: Recipe) -> Notice:
    if recipe.missing == "mean":
        why = Text("each holds the mean of its column, which weakens correlations.")
    elif not imputer.rank:
        why = Text("each holds the mean of its column, since the rest of its row predicts it no better.")
    elif imputer.rounds == MOST_ROUNDS:
        why = Text(
            "regularised iterative PCA of rank {rank} did not converge in {n:,} rounds, so they are rough.",
            rank=imputer.rank,
            n=MOST_ROUNDS,
        )
    elif imputer.rows < rows:
        why = Text(
            "each is imputed from the rest of its row by regularised iterative PCA of rank {rank}, "
            "learned from a sample of {rows:,} rows (seed {seed}).",
            rank=imputer.rank,
            rows=imputer.rows,
            seed=recipe.seed,
        )
    else:
        why = Text(
            "each is imputed from the rest of its row by regularised iterative PCA of rank {rank}.",
            rank=imputer.rank,
        )
    what = Plural("{n:,} missing cell filled", "{n:,} missing cells filled", gaps)
    return Notice(what, why, Remedy(Text("Leave those rows out"), recipe={"missing": "drop"}))
