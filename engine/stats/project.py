"""Opening a project for analysis: checking its recipe, and saying if its numbers have changed since 0.2."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, no_progress
from engine.core.table import NumberColumn
from engine.core.text import Text
from engine.io.project.archive import DamageError
from engine.io.project.file import Project, damaged, open_project
from engine.stats.methods.registry import check_methods
from engine.stats.pca.analysis import analyse
from engine.stats.pca.new_rows import place
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.imputation import quick_rounds
from engine.stats.prepare.prepared import MISSING_RULES, can_fill, count_gaps, rule_for
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.variables import matching_columns

HALF_EMPTY = Text("rows that are over half empty are left out, and were filled before.")
BOUNDED = Text("filled cells stay within the values that their column can hold, and did not before.")
BY_MEAN = Text("gaps are filled with the mean, since the rest of a row predicts them no better.")
CONVERGED = Text("the filling runs until it converges, and stopped early before.")


def load_project(path: Path, progress: Progress = no_progress) -> Project:
    project = open_project(path, progress)
    if project.recipe.scaling not in SCALINGS or project.recipe.missing not in MISSING_RULES:
        raise damaged(DamageError("it names an unknown rule"))
    try:
        check_methods(project.recipe)
    except ValueError as error:
        raise damaged(error) from None
    return with_upgrade_notice(project)


def with_upgrade_notice(project: Project) -> Project:
    table = project.table
    if project.format > 1 or table is None:
        return project
    columns = (*table.columns, *(project.new_rows.columns if project.new_rows else ()))
    if not any(isinstance(column, NumberColumn) and column.missing for column in columns):
        return project
    why = None
    # An analysis that fails says so itself.
    with suppress(InputError):
        result, recipe = analyse(table, project.recipe), project.recipe
        gaps = count_gaps(matching_columns(result.model.pipeline, table), len(table))[
            ~recipe.excluded.mask(table.row_ids)
        ]
        if (rule := rule_for(recipe, gaps, len(result.model.features))) != "drop":
            why = _difference(result, gaps, rule)
        if (
            not why
            and project.new_rows
            and (new := place(result, recipe, project.new_rows)).model.pipeline.imputer
        ):
            why = _difference(
                new,
                count_gaps(matching_columns(new.model.pipeline, new.table), len(new.table)),
                recipe.missing,
            )
    if why is None:
        return project
    notice = Notice(
        Text("The numbers have changed since this project was saved"), why, urgent=True, saved=False
    )
    return replace(project, table=replace(table, read_notices=(notice, *table.read_notices)))


def _difference(placed: PcaResult, gaps: Indices, rule: str) -> Text | None:
    """Return the first way in which Eigenlab 0.2 would have filled these rows differently."""
    imputer, size = placed.model.pipeline.imputer, len(placed.model.features)
    if (~can_fill(gaps, size) & (gaps < size)).any():
        return HALF_EMPTY
    if imputer is None or placed.gaps is None or rule == "mean":
        return None
    if not imputer.rank:
        return BY_MEAN if min(imputer.rows - 1, size) > 1 else None
    if imputer.rounds > quick_rounds(imputer.rows * size):
        return CONVERGED
    unbounded = replace(imputer, bounds=None).fill(np.where(placed.gaps, np.nan, placed.values))
    return None if np.allclose(unbounded, placed.values, rtol=1e-9, atol=0) else BOUNDED
