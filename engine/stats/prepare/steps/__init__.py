"""The preparation steps, by the names that `--step`, the JSON and projects use."""

from collections.abc import Sequence
from dataclasses import replace

from engine.core.notices import InputError, Remedy
from engine.core.recipe import Recipe, StepSettings
from engine.core.table import Table
from engine.core.text import Text, listing, shorten
from engine.stats.prepare.steps.base import COLUMNS, Step, TableStep
from engine.stats.prepare.steps.changes import Difference, LogReturns
from engine.stats.prepare.steps.compositions import CentredLogRatio, Hellinger, ReplaceZeros
from engine.stats.prepare.steps.computed import Derive, Filter, Split
from engine.stats.prepare.steps.counts import (
    CountsPerMillion,
    MedianLevel,
    SizeFactors,
    VarianceStabilising,
    ZerosMissing,
)
from engine.stats.prepare.steps.filters import Present, Top
from engine.stats.prepare.steps.lineage import run_step, source_of
from engine.stats.prepare.steps.logarithm import Log, Log1p, SquareRoot, YeoJohnson
from engine.stats.prepare.steps.matrix import AsMatrix
from engine.stats.prepare.steps.merging import Average, Pivot
from engine.stats.prepare.steps.score import ScoreAnswers
from engine.stats.prepare.steps.spectra import Msc, Range, SavitzkyGolay, Snv
from engine.stats.prepare.steps.substitution import AtLimit, DashIsZero, HalfLimit, NotDetected

STEPS: dict[str, type[Step]] = {
    "filter": Filter,
    "derive": Derive,
    "pivot": Pivot,
    "average": Average,
    "split": Split,
    "diff": Difference,
    "log-returns": LogReturns,
    "log": Log,
    "log1p": Log1p,
    "sqrt": SquareRoot,
    "yeo-johnson": YeoJohnson,
    "size-factors": SizeFactors,
    "cpm": CountsPerMillion,
    "vst": VarianceStabilising,
    "zeros-missing": ZerosMissing,
    "median-level": MedianLevel,
    "replace-zeros": ReplaceZeros,
    "clr": CentredLogRatio,
    "hellinger": Hellinger,
    "snv": Snv,
    "msc": Msc,
    "savgol": SavitzkyGolay,
    "range": Range,
    "present": Present,
    "top": Top,
    "score": ScoreAnswers,
    "half-limit": HalfLimit,
    "at-limit": AtLimit,
    "not-detected": NotDetected,
    "dash-is-zero": DashIsZero,
    "matrix": AsMatrix,
}


def active_steps(recipe: Recipe) -> list[Step]:
    """Return the steps that are switched on, in the order in which they run: table steps first."""
    steps = [_step(settings, recipe) for settings in recipe.steps if settings.enabled]
    return sorted(steps, key=lambda step: not isinstance(step, TableStep))


def _step(settings: StepSettings, recipe: Recipe) -> Step:
    """Settings may come from a file, so they are validated here."""
    kind = STEPS.get(settings.name)
    declared = {parameter.name: parameter for parameter in kind.parameters} if kind else {}
    if kind and all(
        key in declared and declared[key].accepts(value) for key, value in settings.values.items()
    ):
        return kind(settings.values)
    message = Text(
        "The step “{name}” is unknown, or its settings are not valid.", name=shorten(settings.name)
    )
    raise InputError(message, _removing(settings, recipe))


def _removing(settings: StepSettings, recipe: Recipe) -> Remedy:
    return Remedy(
        Text("Remove the step"), recipe={"steps": tuple(s for s in recipe.steps if s is not settings)}
    )


def apply_table_steps(table: Table, recipe: Recipe) -> Table:
    """Return the table after the recipe's table steps. Given a stepped table, it starts from its source."""
    table = source_of(table)
    for settings in recipe.steps:
        if settings.enabled and isinstance(step := _step(settings, recipe), TableStep):
            try:
                table = run_step(step, table, recipe)
            except InputError as error:
                removing = _removing(settings, recipe)
                message = Text(
                    "The step “{name}” cannot be taken. {cause}", name=settings.name, cause=error.message
                )
                remedy = replace(error.remedy, otherwise=removing) if error.remedy else removing
                raise InputError(message, remedy) from None
    return table


def is_table_step(settings: StepSettings) -> bool:
    return issubclass(STEPS.get(settings.name, Step), TableStep)


def has_table_steps(recipe: Recipe) -> bool:
    return any(settings.enabled and is_table_step(settings) for settings in recipe.steps)


def check_named_columns(table: Table, recipe: Recipe) -> None:
    for step in (step for step in recipe.steps if step.enabled and not is_table_step(step)):
        if (named := COLUMNS.of(step.values)) and (absent := set(named) - {c.name for c in table.columns}):
            names = listing(sorted(absent))
            message = Text("The step “{name}” finds no column {names}.", name=step.name, names=names)
            raise InputError(message, _removing(step, recipe))


def without_columns(steps: Sequence[StepSettings], names: set[str]) -> tuple[StepSettings, ...]:
    """Take these names out of each step's columns. A step that named no others goes too."""
    remaining = []
    for step in steps:
        if not (named := COLUMNS.of(step.values)):
            remaining.append(step)
        elif others := [name for name in named if name not in names]:
            remaining.append(replace(step, values={**step.values, COLUMNS.name: others}))
    return tuple(remaining)


def following_edits(steps: Sequence[StepSettings], old: Table, new: Table) -> tuple[StepSettings, ...]:
    """Have the steps' lists of columns follow those that were renamed or deleted."""
    if not (named := {name for step in steps for name in COLUMNS.of(step.values)}):
        return tuple(steps)
    now = {column.name: new.by_id.get(column.id) for column in old.columns if column.name in named}
    renamed = {name: column.name for name, column in now.items() if column}
    return tuple(
        replace(step, values={**step.values, COLUMNS.name: [renamed.get(name, name) for name in names]})
        if (names := COLUMNS.of(step.values))
        else step
        for step in without_columns(steps, now.keys() - renamed.keys())
    )


def parse_step(text: str) -> StepSettings:
    """Read NAME or NAME=A,B. A ValueError says what would do."""
    name, _, given = text.partition("=")
    if name not in STEPS:
        raise ValueError(
            Text("give one of {choices}, not “{text}”", choices=", ".join(STEPS), text=shorten(name))
        )
    if given and not STEPS[name].parameters:
        raise ValueError(Text("the step “{name}” takes no value", name=name))
    return StepSettings(name, STEPS[name].parse(given) if given else {})


def step_texts(steps: Sequence[StepSettings]) -> list[str]:
    """Write the steps that are switched on as `parse_step` reads them."""
    given = ((step.name, STEPS[step.name].text(step.values)) for step in steps if step.enabled)
    return [f"{name}={text}" if text else name for name, text in given]
