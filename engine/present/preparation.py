"""The data before and after one stage of the preparation, as charts and tables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.notices import InputError, Remedy
from engine.core.parameters import ChoiceParameter, ColumnsParameter, RealParameter, TextParameter
from engine.core.progress import Progress, no_progress
from engine.core.recipe import LABEL_ROLES, Recipe, Role, RowSet, StepSettings
from engine.core.table import Column, NumberColumn, Table, as_matrix
from engine.core.text import Text, listing, shorten, tr, trn
from engine.present.charts.chart import Chart
from engine.present.charts.colouring import Colouring, by_column
from engine.present.charts.variables import BoxChart, SpectraChart, spectrum_chart
from engine.present.pca.marks import ColumnChoice, colour_column
from engine.present.result_table import ResultTable, cells_at, cells_of
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.moments import quantiles
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.prepared import MISSING_RULES, prepare
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.step_lists import STEP_LISTS
from engine.stats.prepare.steps import STEPS, active_steps, apply_table_steps, is_table_step
from engine.stats.prepare.steps.base import COLUMNS, TableStep
from engine.stats.prepare.steps.lineage import run_step
from engine.stats.prepare.steps.spectra import END, START
from engine.stats.suggestions.preparation import field_preparation, fitting_list

# A step, by its position in the recipe's steps, or one of the stages that every preparation has.
Stage = int | Literal["variables", "missing", "scaling"]
# A larger table is shown by evenly spaced rows, so that the pictures keep up with the controls.
MOST_CELLS, FEWEST_ROWS = 1_000_000, 24
# Qt draws about this many line segments within a frame or two.
MOST_SPECTRUM_POINTS = 30_000
# With more variables than this, and than rows, the rows are samples whose levels are compared.
MANY_VARIABLES = 100
# Whiskers this many times longer than the boxes would leave nothing of them to see.
LONG_WHISKERS = 30


@dataclass(frozen=True, eq=False)
class StageData:
    """The data at one point of the preparation."""

    caption: str
    table: ResultTable
    # None where the table is the picture.
    chart: Chart | None = None
    # The rows to pick out in the table.
    marked: Mask | None = None


@dataclass(frozen=True, eq=False)
class BeforeAndAfter:
    """What one stage does. A side is None where the preparation fails before it, or the step is off."""

    before: StageData | None
    after: StageData | None
    # The table whose columns the stage can name.
    table: Table
    # The stage at which the preparation fails, if it does.
    failed: Stage | None


def stages_of(steps: Sequence[StepSettings]) -> list[Stage]:
    """Return the stages in the order in which they run."""
    on_table: list[Stage] = [at for at, step in enumerate(steps) if is_table_step(step)]
    numeric: list[Stage] = [at for at in range(len(steps)) if at not in on_table]
    return [*on_table, "variables", *numeric, "missing", "scaling"]


def capitalised(title: Text | str) -> str:
    """A plain string is a formula or a name, and keeps its case."""
    return title if isinstance(title, str) else str(title)[:1].upper() + str(title)[1:]


def step_title(name: str) -> str:
    return capitalised(STEPS[name].title) if name in STEPS else shorten(name)


def stage_title(recipe: Recipe, stage: Stage) -> str:
    if isinstance(stage, int):
        return step_title(recipe.steps[stage].name)
    return {"variables": tr("Variables"), "missing": tr("Missing cells"), "scaling": tr("Scaling")}[stage]


def stage_summary(table: Table, recipe: Recipe, stage: Stage) -> str:
    """Return a stage's settings in a few words."""
    if stage == "variables":
        count = len(table.with_role(recipe, Role.VARIABLE))
        return tr("{n:,} of {all:,} columns", n=count, all=len(table.columns))
    if not isinstance(stage, int):
        return str(MISSING_RULES[recipe.missing][0] if stage == "missing" else SCALINGS[recipe.scaling].title)
    step, parts = recipe.steps[stage], []
    for parameter in STEPS[step.name].parameters if step.name in STEPS else ():
        value = parameter.of(step.values)
        if parameter is COLUMNS and not value and not is_table_step(step):
            parts.append(tr("All variables"))
        elif not parameter.accepts(value) or value in (None, ""):
            continue
        elif isinstance(parameter, ChoiceParameter):
            parts.append(str(parameter.choices[value]))
        elif isinstance(parameter, RealParameter) and parameter.unbounded:
            sign = "≥" if parameter.default == parameter.low else "≤"
            parts += [f"{sign} {value:g}"] * (not parameter.is_blank(value))
        elif isinstance(value, int | float):
            parts.append(f"{parameter.title} {value:g}")
        else:
            parts.append(str(listing(value, 3)) if isinstance(value, list) else shorten(value, 200))
    return (" = " if parts and STEPS[step.name].separator == "=" else " · ").join(parts)


def stage_explanation(recipe: Recipe, stage: Stage) -> str:
    if stage == "variables":
        return tr(
            "The ticked columns enter the PCA. Search for a pattern, then use All, None or Role on what is "
            "listed."
        )
    if not isinstance(stage, int):
        return str(
            MISSING_RULES[recipe.missing][1] if stage == "missing" else SCALINGS[recipe.scaling].explanation
        )
    return str(kind.explanation) if (kind := STEPS.get(recipe.steps[stage].name)) else ""


def stage_formula(recipe: Recipe, stage: Stage) -> str:
    """In the notation of engine/present/formula.py; empty if there is none."""
    if not isinstance(stage, int):
        return SCALINGS[recipe.scaling].formula if stage == "scaling" else ""
    kind = STEPS.get(recipe.steps[stage].name)
    return kind.shown_formula() if kind else ""


@dataclass(frozen=True)
class ListOffer:
    """What a ready-made list would do to the table."""

    remedy: Remedy
    # Its steps and its scaling, in a line.
    steps: str
    fits: bool
    in_use: bool
    # A sentence that offers it, if it fits and the user has no numeric steps, nor has been asked.
    reminder: str


def list_offers(table: Table, recipe: Recipe) -> dict[str, ListOffer]:
    """Return an offer for each of STEP_LISTS. `table` has had its table steps."""
    fitting, offers = fitting_list(table, recipe), {}
    is_waiting = all(map(is_table_step, recipe.steps)) and not field_preparation(table, recipe)
    for key, ready in STEP_LISTS.items():
        after = (remedy := ready.remedy(table, recipe)).applied_to(recipe)
        new = [
            step
            for step in after.steps
            if step.enabled and (step not in recipe.steps or not is_table_step(step))
        ]
        line = " → ".join([*(step_title(step.name) for step in new), str(SCALINGS[after.scaling].title)])
        skewed = [name for step in new for name in COLUMNS.of(step.values)]
        if not (key == fitting and is_waiting and after != recipe):
            reminder = ""
        elif key == "skewed" and skewed:
            reminder = trn(
                "{names} is skewed. A transform would pull in its tail.",
                "{names} are skewed. A transform would pull in their tails.",
                len(skewed),
                names=listing(skewed, 2),
            )
        else:
            reminder = tr("The steps for {kind} suit this table.", kind=ready.title)
        offers[key] = ListOffer(remedy, line, key == fitting, bool(new) and after == recipe, reminder)
    return offers


def _until(recipe: Recipe, stage: Stage, inclusive: bool = False) -> Recipe:
    """Return the recipe with only the steps that run before a stage."""
    stages = stages_of(recipe.steps)
    earlier = stages[: stages.index(stage) + inclusive]
    return recipe.changed(steps=tuple(recipe.steps[at] for at in earlier if isinstance(at, int)))


def try_step(source: Table, recipe: Recipe, at: int) -> Table:
    """Return the table after a table step, or raise the step's own InputError."""
    [step] = active_steps(recipe.changed(steps=(replace(recipe.steps[at], enabled=True),)))
    assert isinstance(step, TableStep)
    return run_step(step, apply_table_steps(source, _until(recipe, at)), recipe)


def kept_range(step: StepSettings) -> tuple[float, float] | None:
    """Return the ends to mark on the spectra, if the step is a range."""
    low, high = (end.of(step.values if end.accepts(end.of(step.values)) else {}) for end in (START, END))
    return (min(low, high), max(low, high)) if step.name == "range" else None


def is_incomplete(step: StepSettings) -> bool:
    """Whether it has a formula or a column that is still blank."""
    needed = (p for p in STEPS[step.name].parameters if isinstance(p, TextParameter | ColumnsParameter))
    return any(p is not COLUMNS and not p.of(step.values) for p in needed)


def before_and_after(
    source: Table,
    recipe: Recipe,
    result: PcaResult | None,
    stage: Stage,
    colour_by: ColumnChoice = None,
    progress: Progress = no_progress,
) -> BeforeAndAfter:
    """`result` is the PCA under this recipe. Without one, the stages are tried to find the one that fails."""
    stages = stages_of(recipe.steps)
    fit: tuple[Pipeline, Indices] | None
    if result:
        table, fit, failed = result.table, (result.model.pipeline, result.rows), None
    else:
        table, fit, failed = _working_part(source, recipe, progress)
    beyond = stages.index(stage) - stages.index(failed) if failed is not None else -1
    is_done = beyond < 0 and (isinstance(stage, str) or recipe.steps[stage].enabled)
    if beyond > 0:
        return BeforeAndAfter(None, None, table, failed)
    if stages.index(stage) < stages.index("variables"):
        table = apply_table_steps(source, _until(recipe, stage))
        stepped = apply_table_steps(source, _until(recipe, stage, True)) if is_done else None
        return BeforeAndAfter(
            *_tables(table, stepped, recipe, stage_summary(table, recipe, stage)), table, failed
        )
    if fit is None:
        return BeforeAndAfter(None, None, table, failed)

    pipeline, rows = fit
    some = _spaced(len(rows), max(MOST_CELLS // len(pipeline.variables), FEWEST_ROWS))
    variables, x = pipeline.variables, as_matrix(pipeline.variables, rows[some])
    fitted = [*pipeline.steps, *pipeline.transform.steps]
    count = sum(step.enabled and not is_table_step(step) for step in _until(recipe, stage).steps)
    for one in fitted[:count]:
        variables, x = one.remaining, one.applied(one.step.apply, x)
    sides, own_axes = [(variables, x)], stage != "scaling"
    if isinstance(stage, int) and is_done:
        one = fitted[count]
        after = one.step.apply(one.own(x))
        sides = [
            (one.own_variables, one.own(x)),
            (one.remaining if one.columns is None else one.own_variables, after),
        ]
        own_axes = COLUMNS in one.step.parameters
    elif result and stage == "missing":
        sides.append((variables, pipeline.transform.apply_steps(result.values[some])))
    elif result and stage == "scaling":
        filled = pipeline.transform.apply_steps(result.values[some])
        sides = [(variables, filled), (variables, result.model.scaler.scaled(result.inputs[some]))]
    column = colour_column(result, recipe, colour_by) if result else None
    labels = table.with_role(recipe, *LABEL_ROLES)[:1]
    colouring = by_column(column, recipe, rows[some])
    shown = [_numbers(*side, labels, rows[some], len(rows), colouring, own_axes) for side in sides]
    if stage == "missing" and len(rows) < len(table):
        gone = trn("{n:,} row is left out", "{n:,} rows are left out", len(table) - len(rows))
        shown[0] = replace(shown[0], caption=f"{shown[0].caption} · {gone}")
    reaching = replace(table, columns=tuple(variables))
    return BeforeAndAfter(shown[0], shown[1] if len(shown) > 1 else None, reaching, failed)


def _working_part(
    source: Table, recipe: Recipe, progress: Progress
) -> tuple[Table, tuple[Pipeline, Indices] | None, Stage]:
    """Return the table, pipeline and rows of the stages that work, and the first stage that does not."""
    table, fit, stages = source, None, stages_of(recipe.steps)
    for stage in stages[:-2]:
        # Centring and the mean cannot fail, and take no time.
        part = _until(recipe, stage, True).changed(scaling="center", missing="mean")
        try:
            table = apply_table_steps(source, part)
            if stages.index(stage) >= stages.index("variables"):
                prepared = prepare(table, part, progress)
                fit = prepared.pipeline, prepared.rows
        except InputError:
            return table, fit, stage
    with suppress(InputError):
        prepare(table, recipe.changed(scaling="center"), progress)
        return table, fit, "scaling"
    return table, fit, "missing"


def _spaced(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _rows(count: int) -> str:
    return trn("{n:,} row", "{n:,} rows", count)


def _tables(
    before: Table, after: Table | None, recipe: Recipe, settings: str
) -> tuple[StageData, StageData | None]:
    """After the label come new columns and those that the step's settings name, so that they are in sight."""

    def shown(table: Table) -> StageData:
        first = {column.id for column in table.with_role(recipe, Role.LABEL)[:1]}
        columns = sorted(
            table.columns, key=lambda c: (c.id not in first, c.id in before.by_id, c.name not in settings)
        )
        caption = f"{_rows(len(table))} · {trn('{n:,} column', '{n:,} columns', len(columns))}"
        return StageData(caption, ResultTable("", [(column.name, cells_of(column)) for column in columns]))

    if after is None:
        return shown(before), None
    old, new, stays = shown(before), shown(after), RowSet(after.row_ids).mask(before.row_ids)
    if len(before) > len(after) == np.count_nonzero(stays):
        old = replace(old, marked=stays, caption=tr("{size}; the marked rows remain", size=old.caption))
        new = replace(new, caption=tr("{n:,} of {all:,} rows remain", n=len(after), all=len(before)))
    return old, new


def _numbers(
    variables: Sequence[NumberColumn],
    x: Matrix,
    labels: Sequence[Column],
    rows: Indices,
    row_count: int,
    colouring: Colouring,
    own_axes: bool,
) -> StageData:
    """`x` holds these rows of the table, out of `row_count` in use."""
    names = [column.name for column in variables]
    table = ResultTable(
        "", [*((c.name, cells_at(cells_of(c), rows)) for c in labels), *zip(names, x.T, strict=True)]
    )
    notes = [
        _rows(row_count) if len(x) == row_count else tr("{n:,} of {all:,} rows", n=len(x), all=row_count),
        trn("{n:,} variable", "{n:,} variables", len(names)),
    ]
    if gaps := int(np.count_nonzero(np.isnan(x))):
        notes.append(trn("{n:,} missing cell", "{n:,} missing cells", gaps))

    def row_names(some: Indices) -> list[str]:
        return labels[0].texts(some) if labels else [tr("Row {n:,}", n=row + 1) for row in some.tolist()]

    chart: Chart
    drawn = _spaced(len(x), MOST_SPECTRUM_POINTS // min(len(names), 1000))
    if lines := spectrum_chart(names, x[drawn].T, row_names(rows[drawn])):
        colouring = replace(colouring, classes=colouring.classes[drawn])
        curves = [replace(s, x=s.x[known], y=s.y[known]) for s in lines.series for known in [s.y == s.y]]
        for curve in curves:
            # Here, so that the window's thread only has to draw them.
            _ = curve.decimated
        chart = SpectraChart(lines.x, replace(lines.y, includes_zero=False), curves, colouring=colouring)
        notes += [tr("{n:,} drawn", n=len(drawn))] * (len(drawn) < len(x))
    elif len(names) > max(MANY_VARIABLES, row_count):
        levels = _five_numbers(x.T)
        notes.append(tr("by row"))
        if levels.min() >= 0 and levels[4].max() > LONG_WHISKERS * levels[3].max():
            levels = np.log10(levels + 1)
            notes.append("log₁₀(x + 1)")
        chart = BoxChart(row_names(rows), levels)
    else:
        chart = BoxChart(names, _five_numbers(x), own_axes=own_axes)
    return StageData(" · ".join(notes), table, chart)


def _five_numbers(x: Matrix) -> Matrix:
    """Return each column's minimum, quartiles and maximum, passing over gaps: (n, p) -> (5, p)."""
    return np.nan_to_num(quantiles(x, (0, 0.25, 0.5, 0.75, 1)))
