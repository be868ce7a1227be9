"""Another file's rows on a fitted model."""

from dataclasses import replace

import numpy as np

from engine.notices import InputError
from engine.pca.analysis import apply, matching_columns
from engine.pca.result import Result
from engine.prepare.filling import learn_filler
from engine.progress import Progress, portion, unwatched
from engine.recipe import Recipe, Role
from engine.tables.reshaping import with_replaced
from engine.tables.table import NumberColumn, Table, number_columns
from engine.text import Text, listing


def place(result: Result, recipe: Recipe, table: Table, progress: Progress = unwatched) -> Result:
    """Apply the model. A filling that the recipe asks for is learned now, if the fit had no need of it."""
    model, table = result.model, _without_codes(table, result)
    gapped = [column.name for column in matching_columns(model, table) if column.missing]
    if gapped and model.filler is None and recipe.missing in ("mean", "iterative"):
        model = replace(
            model, filler=learn_filler(result.values, recipe.missing, recipe, portion(progress, 0, 0.5))
        )
    new = apply(model, table, portion(progress, 0.5, 1))
    if not len(new.rows):
        raise InputError(
            Text(
                "Every row of {table} has a gap in {names}. "
                "Choose a filling for missing cells to place them.",
                table=table.name,
                names=listing(gapped),
            )
        )
    return new


def _without_codes(table: Table, result: Result) -> Table:
    """Blank the codes for "missing" that were found in the fitted file: a few rows cannot give them away."""
    remedies = (notice.remedy.reading for notice in result.table.findings if notice.remedy)
    # The remedy of such a finding adds its number to the real values.
    codes = [reading["real_values"][-1] for reading in remedies if "real_values" in reading]
    blanked = []
    pairs = zip(result.model.feature_ids, matching_columns(result.model, table), strict=True)
    for own, column in pairs if codes else ():
        fitted = result.table.by_id[own]
        assert isinstance(fitted, NumberColumn)
        found = np.isin(column.values, [code for code in codes if not fitted.low <= code <= fitted.high])
        if fitted.missing and found.any():
            blanked += number_columns(
                [column.id], [column.name], np.where(found, np.nan, column.values)[None]
            )
    return with_replaced(table, blanked) if blanked else table


def labelling_recipe(new: Result) -> Recipe:
    """Return roles for another file: the model's variables are variables, and the rest label the rows."""
    variables = {column.id for column in matching_columns(new.model, new.table)}
    return Recipe(roles={c.id: Role.VARIABLE if c.id in variables else Role.LABEL for c in new.table.columns})
