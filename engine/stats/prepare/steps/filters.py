"""Steps that keep some of the variables for what their values show: `top` and `present`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.parameters import IntegerParameter
from engine.core.text import Plural, Text
from engine.stats.prepare.steps.base import ColumnFilter, StepInput
from engine.stats.prepare.steps.rows import column_moments

COUNT = IntegerParameter("count", Text("Variables"), Text("How many variables to keep."), 500, 1, 1_000_000)
PERCENT = IntegerParameter(
    "percent",
    Text("Percent of rows"),
    Text("A variable must have a value in this many of the rows."),
    70,
    1,
    100,
)
PURPOSE = Text("Fewer variables")


class Top(ColumnFilter):
    """The variables of greatest variance: Bourgon, Gentleman and Huber (2010), PNAS 107."""

    purpose = PURPOSE
    title, parameters = Text("most variable"), (COUNT,)
    formula = r"\text{max}_j \quad \frac{1}{n - 1} \sum_i (x_{ij} - \bar{x}_j)^2"
    explanation = Text("Only the variables of greatest variance are kept, since the rest add mostly noise.")
    source = (
        "Bourgon, R., Gentleman, R. and Huber, W. (2010). Independent filtering increases detection power "
        "for high-throughput experiments. Proceedings of the National Academy of Sciences, "
        "107(21), 9546–9551."
    )

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        order = np.argsort(-column_moments(x)[1], kind="stable")
        return replace(self, kept=np.sort(order[: COUNT.of(self.values)]))

    def code(self) -> str:
        ranks = '$known.var().fillna(0).rank(method="first", ascending=False)'
        return f"$x.loc[:, {ranks} <= {COUNT.of(self.values)}]"

    def sentence(self) -> Text:
        return Plural(
            "At most {n:,} variable, that of greatest variance, was kept (Bourgon and others, 2010).",
            "At most {n:,} variables, those of greatest variance, were kept (Bourgon and others, 2010).",
            COUNT.of(self.values),
        )


class Present(ColumnFilter):
    """The variables with enough values, as in the "80% rule" of Smilde and others (2005)."""

    purpose = PURPOSE
    title, parameters, screens = Text("mostly present"), (PERCENT,), True
    formula = r"100 × \frac{n_j}{n} ≥ q"
    explanation = Text(
        "A variable with values in too few rows is left out, since most of it would be filled."
    )
    source = (
        "Smilde, A. K., van der Werf, M. J., Bijlsma, S., van der Werff-van der Vat, B. J. C. and Jellema, "
        "R. H. (2005). Fusion of mass spectrometry-based metabolomics data. Analytical Chemistry, 77(20), "
        "6729–6736."
    )

    def _percents(self, x: Matrix) -> Matrix:
        return np.asarray(100 * np.count_nonzero(~np.isnan(x), axis=0) / len(x))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        percents = self._percents(x)
        # A fold in which none has enough keeps the fullest.
        return replace(self, kept=np.flatnonzero(percents >= min(PERCENT.of(self.values), percents.max())))

    def code(self) -> str:
        return f"$x.loc[:, 100 * $known.count() >= {PERCENT.of(self.values)} * len($known)]"

    def sentence(self) -> Text:
        return Text(
            "Variables with values in fewer than {percent}% of the observations were left out "
            "(Smilde and others, 2005).",
            percent=PERCENT.of(self.values),
        )

    def check(self, given: StepInput) -> None:
        if self.kept is None and self._percents(given.x).max() < (percent := PERCENT.of(self.values)):
            message = Text("No variable has values in {percent}% of the rows.", percent=percent)
            raise InputError(message, given.removing())
