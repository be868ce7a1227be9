"""Steps that pull in a long tail: `log`, `log1p`, `sqrt` and `yeo-johnson`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from engine.core.arrays import Mask, Matrix, Vector, blocks, in_parallel, sample_of
from engine.core.notices import InputError, Remedy
from engine.core.recipe import StepSettings
from engine.core.text import Text, listing
from engine.stats.prepare.steps.base import COLUMNS, InvertibleStep, NumericStep, Step, StepInput, Worked
from engine.stats.prepare.steps.rows import row_means, row_medians

LOGARITHMS = ("log", "log1p")
# Yeo-Johnson's λ is sought within this distance of 1, to this tolerance, on at most this many rows.
POWER_REACH, POWER_TOLERANCE, POWER_ROWS = 6, 1e-6, 10_000
GOLDEN = (5**0.5 - 1) / 2
PURPOSE = Text("Skewed values")


def _names(step: Step) -> Text:
    names = COLUMNS.of(step.values)
    return listing(names, 12) if names else Text("each variable")


class Log(InvertibleStep):
    """The natural logarithm."""

    purpose = PURPOSE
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
        if COLUMNS.of(self.values):
            return Text(
                "The values of {names} were replaced by their natural logarithms.", names=_names(self)
            )
        return Text("All values were replaced by their natural logarithms.")

    def check(self, given: StepInput) -> None:
        if not (bad := given.lows <= 0).any():
            return
        cells, remedy = given.cells(given.x <= 0), _way_out(bad, given)
        if (given.lows < 0).any():
            raise InputError(
                Text("There is no logarithm of the zero or negative values: {cells}.", cells=cells), remedy
            )
        remedy = Remedy(
            Text("Use log(x + 1)"), recipe={"steps": with_logarithm(given.steps, "log1p")}, otherwise=remedy
        )
        raise InputError(Text("There is no logarithm of the zeros: {cells}.", cells=cells), remedy)


class Log1p(InvertibleStep):
    """The natural logarithm of x + 1, for counts with zeros."""

    purpose = PURPOSE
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
        if COLUMNS.of(self.values):
            return Text(
                "Each value x of {names} was replaced by the natural logarithm of x + 1.", names=_names(self)
            )
        return Text("Each value x was replaced by the natural logarithm of x + 1.")

    def check(self, given: StepInput) -> None:
        if (bad := given.lows <= -1).any():
            message = Text(
                "There is no log(x + 1) of the values of -1 or less: {cells}.",
                cells=given.cells(given.x <= -1),
            )
            raise InputError(message, _way_out(bad, given))


def _way_out(bad: Mask, given: StepInput) -> Remedy:
    if bad.all():
        return Remedy(Text("Take no logarithm"), recipe={"steps": with_logarithm(given.steps, None)})
    others = {COLUMNS.name: [column.name for column in compress(given.variables, ~bad)]}
    partly = given.replacing(Text("Take it of the others only"), replace(given.settings, values=others))
    return replace(given.without_columns(bad), otherwise=partly)


class SquareRoot(InvertibleStep):
    """The square root. An estimate below zero is taken back to zero."""

    purpose = PURPOSE
    title, parameters = Text("square root"), (COLUMNS,)
    formula, inverse_formula = r"\sqrt{$x}", r"\text{max}($x, 0)^2"
    inverse_code = "np.maximum($x, 0) ** 2"
    explanation = Text("The square root is milder than a logarithm, takes zeros, and evens out small counts.")
    source = (
        "Bartlett, M. S. (1936). The square root transformation in analysis of variance. "
        "Supplement to the Journal of the Royal Statistical Society, 3(1), 68–78."
    )

    def apply(self, x: Matrix) -> Matrix:
        return np.sqrt(x)

    def invert(self, y: Matrix) -> Matrix:
        return np.square(np.maximum(y, 0))

    def code(self) -> str:
        return "np.sqrt($x)"

    def sentence(self) -> Text:
        return Text(
            "The values of {names} were replaced by their square roots (Bartlett, 1936).", names=_names(self)
        )

    def check(self, given: StepInput) -> None:
        if (bad := given.lows < 0).any():
            other = StepSettings("yeo-johnson", self.values)
            remedy = given.replacing(Text("Use Yeo-Johnson"), other, otherwise=given.without_columns(bad))
            message = Text("A negative value has no square root: {cells}.", cells=given.cells(given.x < 0))
            raise InputError(message, remedy)


@dataclass(frozen=True, eq=False)
class YeoJohnson(NumericStep):
    """A power of each variable, chosen by maximum likelihood: Yeo and Johnson (2000), Biometrika 87."""

    purpose = PURPOSE
    title, parameters = "Yeo-Johnson", (COLUMNS,)
    formula = r"\frac{($x + 1)^{$λ} - 1}{$λ}"
    explanation = Text(
        "Each variable gets the power λ that makes it most nearly normal. It takes zeros and negative values."
    )
    source = (
        "Yeo, I.-K. and Johnson, R. A. (2000). A new family of power transformations to improve normality "
        "or symmetry. Biometrika, 87(4), 954–959."
    )
    function = f'''
def yeo_johnson(x, known):
    """Each column's power maximises the normal likelihood (Yeo and Johnson, 2000)."""

    def power(values, lam):
        own = np.where(values >= 0, lam, 2 - lam)
        return np.sign(values) * np.expm1(own * np.log1p(abs(values))) / own

    def cost(lam):
        slope = (np.sign(known) * np.log1p(abs(known))).mean()
        return np.log(power(known, lam).var()) / 2 - (lam - 1) * slope

    if len(known) > {POWER_ROWS}:
        known = known.iloc[np.random.default_rng(0).choice(len(known), {POWER_ROWS}, replace=False)]
    reach = np.minimum({POWER_REACH}, 1 + 20 / np.log1p(abs(known)).median().clip(lower=1)).to_numpy()
    low, width = 1 - reach, 2 * reach
    while width.max() > {POWER_TOLERANCE}:  # golden-section search
        left, right = low + {1 - GOLDEN} * width, low + {GOLDEN} * width
        low, width = np.where(cost(left) > cost(right), left, low), {GOLDEN} * width
    return power(x, low + width / 2)
'''

    powers: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        columns = x.T[:, sample_of(len(x), POWER_ROWS)]
        parts = in_parallel(lambda part: _best_powers(columns[part]), blocks(*columns.shape))
        return replace(self, powers=np.concatenate(parts))

    def apply(self, x: Matrix) -> Matrix:
        y = np.empty(x.shape, order="F")

        def transform(part: slice) -> None:
            y[part] = _power(np.sign(x[part]), np.log1p(np.abs(x[part])), self.powers)

        in_parallel(transform, blocks(len(x), x.shape[1], 64))
        return y

    def worked(self, row: Vector, column: int) -> Worked:
        negative = r"\frac{1 - (1 - $x)^{2 - $λ}}{2 - $λ}"
        return self.formula if row[column] >= 0 else negative, {"λ": self.powers[column]}

    def code(self) -> str:
        return "yeo_johnson($x, $known)"

    def sentence(self) -> Text:
        return Text(
            "The values of {names} were power-transformed, with the power chosen by maximum likelihood "
            "(Yeo and Johnson, 2000).",
            names=_names(self),
        )


def _power(signs: Matrix, logs: Matrix, powers: Matrix) -> Matrix:
    """Yeo-Johnson from sign(x) and ln(1 + |x|). The search never lands on the limits λ = 0 and λ = 2."""
    own = np.where(signs < 0, 2 - powers, powers) if (signs < 0).any() else powers
    return np.asarray(signs * np.expm1(own * logs) / own)


def _best_powers(columns: Matrix) -> Vector:
    """Maximise every column's profile likelihood at once, by golden-section search: (p, n) -> (p,)."""
    signs, logs = np.sign(columns), np.log1p(np.abs(columns))
    slope = row_means(signs * logs)

    def cost(powers: Vector) -> Vector:
        y = _power(signs, logs, powers[:, None])
        variances = row_means(np.square(y - row_means(y)[:, None]))
        return np.asarray(np.log(variances) / 2 - (powers - 1) * slope)

    # A strongly negative power of large numbers would round them all to one value.
    reach = np.minimum(POWER_REACH, 1 + 20 / np.fmax(row_medians(logs), 1))
    low, width = 1 - reach, 2 * reach
    with np.errstate(all="ignore"):
        left, right = cost(low + (1 - GOLDEN) * width), cost(low + GOLDEN * width)
        while width.max() > POWER_TOLERANCE:
            upper = left > right
            low, width = np.where(upper, low + (1 - GOLDEN) * width, low), GOLDEN * width
            new = cost(low + np.where(upper, GOLDEN, 1 - GOLDEN) * width)
            left, right = np.where(upper, right, new), np.where(upper, new, left)
    return np.asarray(low + width / 2)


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
