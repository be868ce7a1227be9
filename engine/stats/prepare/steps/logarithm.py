"""The steps `log` and `log1p`."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError, Remedy
from engine.core.recipe import Role, StepSettings
from engine.core.table import NumberColumn
from engine.core.text import Text, listing
from engine.stats.prepare.steps.base import COLUMNS, InvertibleStep

LOGARITHMS = ("log", "log1p")


class Log(InvertibleStep):
    """The natural logarithm."""

    title, parameters = "log", (COLUMNS,)
    formula, inverse_formula, inverse_code = r"\text{ln}($x)", r"\text{exp}($x)", "np.exp($x)"
    explanation = Text(
        "The logarithm turns ratios into differences. It pulls in a long tail of large values."
    )

    def apply(self, x: Matrix) -> Matrix:
        return np.log(x)

    def invert(self, y: Matrix) -> Matrix:
        return np.exp(y)

    def code(self) -> str:
        return "np.log($x)"

    def sentence(self) -> Text:
        if names := COLUMNS.of(self.values):
            return Text(
                "The values of {names} were replaced by their natural logarithms.", names=listing(names, 12)
            )
        return Text("All values were replaced by their natural logarithms.")

    def check(self, x: Matrix, variables: Sequence[NumberColumn], steps: Sequence[StepSettings]) -> None:
        lows = np.fmin.reduce(x, axis=0)
        if not (bad := list(compress(variables, lows <= 0))):
            return
        names, remedy = listing([column.name for column in bad]), _way_out(bad, variables, steps)
        if (lows < 0).any():
            raise InputError(
                Text("There is no logarithm of the zero or negative values in {names}.", names=names), remedy
            )
        remedy = Remedy(
            Text("Use log(x + 1)"), recipe={"steps": with_logarithm(steps, "log1p")}, otherwise=remedy
        )
        raise InputError(Text("There is no logarithm of the zeros in {names}.", names=names), remedy)


class Log1p(InvertibleStep):
    """The natural logarithm of x + 1, for counts with zeros."""

    title, parameters = "log(x + 1)", (COLUMNS,)
    formula, inverse_formula, inverse_code = r"\text{ln}($x + 1)", r"\text{exp}($x) - 1", "np.expm1($x)"
    explanation = Log.explanation

    def apply(self, x: Matrix) -> Matrix:
        return np.log1p(x)

    def invert(self, y: Matrix) -> Matrix:
        return np.expm1(y)

    def code(self) -> str:
        return "np.log1p($x)"

    def sentence(self) -> Text:
        if names := COLUMNS.of(self.values):
            return Text(
                "Each value x of {names} was replaced by the natural logarithm of x + 1.",
                names=listing(names, 12),
            )
        return Text("Each value x was replaced by the natural logarithm of x + 1.")

    def check(self, x: Matrix, variables: Sequence[NumberColumn], steps: Sequence[StepSettings]) -> None:
        if bad := list(compress(variables, np.fmin.reduce(x, axis=0) <= -1)):
            names = listing([column.name for column in bad])
            message = Text("There is no log(x + 1) of the values of -1 or less in {names}.", names=names)
            raise InputError(message, _way_out(bad, variables, steps))


def _way_out(
    bad: list[NumberColumn], variables: Sequence[NumberColumn], steps: Sequence[StepSettings]
) -> Remedy:
    if len(bad) == len(variables):
        return Remedy(Text("Take no logarithm"), recipe={"steps": with_logarithm(steps, None)})
    return Remedy(Text("Leave them out"), roles={column.id: Role.SUPPLEMENTARY for column in bad})


def logarithm_in(steps: Sequence[StepSettings]) -> str | None:
    """Return the name of the first logarithm that is switched on."""
    return next((step.name for step in steps if step.enabled and step.name in LOGARITHMS), None)


def with_logarithm(steps: Sequence[StepSettings], name: str | None) -> tuple[StepSettings, ...]:
    """Change each logarithm to this one, keeping its place and columns; or add it last. None removes them."""
    if name and not logarithm_in(steps):
        return (*steps, StepSettings(name))
    changed = (
        name and StepSettings(name, step.values) if step.enabled and step.name in LOGARITHMS else step
        for step in steps
    )
    return tuple(step for step in changed if step)
