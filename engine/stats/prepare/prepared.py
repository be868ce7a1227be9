"""From a table to the complete matrix that a method is fitted to: which rows, which columns, what filling."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.notices import InputError, Notice, Remedy, too_large
from engine.core.progress import Progress, portion, unwatched
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Guess, NumberColumn, Table, as_matrix, is_constant
from engine.core.text import Plural, Text, listing
from engine.stats.prepare.filling import MOST_ROUNDS, Filler, learn_filler
from engine.stats.prepare.moments import SVD_CELLS, Moments, measure, measure_with_products
from engine.stats.prepare.scaling import transform_for
from engine.stats.prepare.transform import Transform
from engine.stats.prepare.variables import all_constant, choose_variables, left_out_notice

MISSING_RULES = {
    "auto": (Text("Automatic"), Text("Leave incomplete rows out if 80% of the rows remain; otherwise fill.")),
    "drop": (Text("Leave rows out"), Text("Use only the rows that have every variable.")),
    "mean": (
        Text("Fill with the mean"),
        Text("Quick, but it weakens correlations and can invent components."),
    ),
    "iterative": (
        Text("Fill by iterative PCA"),
        Text("Estimate each missing cell from the rest of its row."),
    ),
}
ENOUGH_COMPLETE_ROWS = 0.8
CONSTANT_IN_USE = Guess(
    Role.IGNORED, Text("a column that is constant in the rows used carries no information.")
)


@dataclass(frozen=True, eq=False)
class Prepared:
    variables: tuple[NumberColumn, ...]
    # Positions in the table of the rows used, ascending.
    rows: Indices
    # Those rows and variables in original units, with any gaps filled: (n, p).
    values: Matrix
    transform: Transform
    # The values after the transform, and their moments. This is what gets scaled.
    inputs: Matrix
    moments: Moments
    # None where incomplete rows are left out.
    filler: Filler | None
    # Which cells were filled, (n, p), if any were.
    gaps: Mask | None
    notices: tuple[Notice, ...]


def prepare(table: Table, recipe: Recipe, progress: Progress = unwatched) -> Prepared:
    variables, notices = usable_variables(table, recipe)
    prepared = prepare_variables(table, recipe, variables, progress)
    return replace(prepared, notices=(*prepared.notices, *notices))


def usable_variables(table: Table, recipe: Recipe) -> tuple[list[NumberColumn], list[Notice]]:
    if len(table) < 2:
        raise InputError(Text("PCA needs at least two rows, and this table has {n}.", n=len(table)))
    return choose_variables(table, recipe)


def prepare_variables(
    table: Table, recipe: Recipe, variables: list[NumberColumn], progress: Progress, for_pca: bool = False
) -> Prepared:
    """Of the table it needs only the rows' ids, so its other columns make no difference."""
    rows, rule, notices = _choose_rows(table, recipe, variables)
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
    notices += _constant_notices(variables, flat, keep)
    if not keep.all():
        variables, values = list(compress(variables, keep)), values.T[keep].T

    transform, filler, gaps = transform_for(recipe), None, None
    transform.check_columns(values, variables)
    if rule != "drop":
        gaps = np.isnan(values)
        filler = learn_filler(values, rule, recipe, portion(progress, 0, 0.4))
        values = filler.fill(values, portion(progress, 0.4, 0.9))
        notices.insert(0, _filling_notice(filler, int(np.count_nonzero(gaps)), len(rows), recipe))
    transform.check_rows(values, rows)
    inputs = transform(values)
    untouched = inputs is values and filler is None
    tall = inputs.size > SVD_CELLS and len(inputs) > len(variables)
    moments = (measure_with_products if tall and for_pca else measure)(
        inputs, portion(progress, 0.9 if filler else 0, 1), (low[keep], high[keep]) if untouched else None
    )
    if not np.isfinite(moments.deviation).all():
        raise too_large()
    if moments.constant.all():
        raise InputError(Text("After scaling each row, all the rows are the same."))
    return Prepared(tuple(variables), rows, values, transform, inputs, moments, filler, gaps, tuple(notices))


def count_gaps(variables: list[NumberColumn], length: int) -> Indices:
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
) -> tuple[Indices, str, list[Notice]]:
    """Return the rows to use, the rule that applies to their gaps, and the notices."""
    wanted = ~recipe.excluded.mask(table.row_ids)
    gaps = count_gaps(variables, len(table))
    complete, observed = wanted & (gaps == 0), wanted & (gaps < len(variables))
    counts = (int(np.count_nonzero(mask)) for mask in (wanted, observed, complete))
    wanted_count, observed_count, complete_count = counts
    rule = rule_for(recipe, gaps[wanted], len(variables))
    fillable = wanted & can_fill(gaps, len(variables))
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
        names = listing([column.name for column in variables if column.missing])
        notices.append(Notice(what, Text("values are missing in {names}.", names=names), fill))
    if empty := wanted_count - observed_count:
        what = Plural("{n:,} row with no values left out", "{n:,} rows with no values left out", empty)
        notices.append(
            Notice(what, Text("every variable is missing there, so there is nothing to fill from."))
        )
    restore = Remedy(Text("Bring them back"), recipe={"excluded": RowSet()})
    if excluded := len(table) - wanted_count:
        what = Plural("{n:,} row excluded", "{n:,} rows excluded", excluded)
        notices.insert(0, Notice(what, Text("the fit was made without them, as you asked."), restore))

    rows = np.flatnonzero(complete if rule == "drop" else fillable)
    if fillable_count < 2 <= observed_count:
        raise InputError(Text("Fewer than two rows have half of the variables: use fewer variables."))
    if len(rows) < 2 <= observed_count:
        raise InputError(Text("Fewer than two rows are complete: fill the missing cells instead."), fill)
    if len(rows) < 2:
        raise InputError(Text("Fewer than two rows with values are left."), restore if excluded else None)
    return rows, rule if fill else "drop", notices


def _constant_notices(variables: list[NumberColumn], flat: Mask, keep: Mask) -> list[Notice]:
    notices = []
    if dropped := list(compress(variables, ~keep)):
        notice = left_out_notice(CONSTANT_IN_USE, dropped)
        notices.append(Notice(notice.what, notice.why))
    if kept := [column.name for column in compress(variables, flat & keep)]:
        what = Plural("{names} is constant", "{names} are constant", len(kept), names=listing(kept, 3))
        notices.append(Notice(what, Text("a constant has no weight in any component.")))
    return notices


def _filling_notice(filler: Filler, gaps: int, rows: int, recipe: Recipe) -> Notice:
    if recipe.missing == "mean":
        why = Text("each holds the mean of its column, which weakens correlations.")
    elif not filler.rank:
        why = Text("each holds the mean of its column, since the rest of its row predicts it no better.")
    elif filler.rounds == MOST_ROUNDS:
        why = Text(
            "regularised iterative PCA of rank {rank} did not converge in {n:,} rounds, so they are rough.",
            rank=filler.rank,
            n=MOST_ROUNDS,
        )
    elif filler.rows < rows:
        why = Text(
            "each is estimated from the rest of its row by regularised iterative PCA of rank {rank}, "
            "learned from a sample of {rows:,} rows (seed {seed}).",
            rank=filler.rank,
            rows=filler.rows,
            seed=recipe.seed,
        )
    else:
        why = Text(
            "each is estimated from the rest of its row by regularised iterative PCA of rank {rank}.",
            rank=filler.rank,
        )
    what = Plural("{n:,} missing cell filled", "{n:,} missing cells filled", gaps)
    return Notice(what, why, Remedy(Text("Leave those rows out"), recipe={"missing": "drop"}))
