"""Steps for counts and intensities: `size-factors`, `cpm`, `vst`, `zeros-missing` and `median-level`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, in_parallel
from engine.core.notices import InputError
from engine.core.parameters import ChoiceParameter
from engine.core.recipe import StepSettings
from engine.core.text import Text
from engine.stats.prepare.steps.base import COLUMNS, NumericStep, StepInput, Worked
from engine.stats.prepare.steps.compositions import RowShares
from engine.stats.prepare.steps.rows import cellwise, column_moments, per_row, row_means, row_medians

# As in DESeq2: the trend is fitted to genes above this mean, and not to those this far from the trend.
LEAST_MEAN, TREND_RATIOS = 5, (1e-4, 15)
# With fewer such genes, every gene is used. The fit settles in fewer rounds than this.
FEWEST_GENES, TREND_ROUNDS = 10, 20
# Pure Poisson counts have no dispersion. This little makes the transform their square root.
LEAST_DISPERSION = 1e-4
ANDERS_HUBER = (
    "Anders, S. and Huber, W. (2010). Differential expression analysis for sequence count data. "
    "Genome Biology, 11, R106."
)
REFERENCE = ChoiceParameter(
    "reference",
    Text("Reference"),
    Text("The variables that the rows are compared on. Sparse counts have few or none without a zero."),
    "ratio",
    {"ratio": Text("Variables with no zero"), "poscounts": Text("All positive counts")},
)
PURPOSE = Text("Counts and intensities")


@dataclass(frozen=True, eq=False)
class SizeFactors(NumericStep):
    """The median of ratios, as DESeq2 has it: Anders and Huber (2010), Genome Biology 11."""

    purpose = PURPOSE
    title, parameters, formula, source = Text("size factors"), (REFERENCE,), r"\frac{$x}{$s_i}", ANDERS_HUBER
    normalises = True
    explanation = Text(
        "Each row is divided by its size factor s: the median ratio of its counts to their variables' "
        "geometric means. That removes the sequencing depth."
    )
    function = '''
def size_factors(x, known, poscounts):
    """The median of ratios (Anders and Huber, 2010)."""

    def factors(rows):
        return (np.log(rows.where(rows > 0)) - reference).median(axis=1).fillna(0)

    reference = np.log(known.mask(known == 0, 1)).mean()
    reference = reference.where((known > 0).any() if poscounts else (known != 0).all())
    return np.exp(factors(x) - (factors(known).mean() if poscounts else 0))
'''

    # The logarithm of each variable's geometric mean. NaN for one that has no part in the reference.
    reference: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        sparse = REFERENCE.of(self.values) == "poscounts"

        def log_means(part: slice) -> Vector:
            zero = (columns := x.T[part]) == 0
            used = (columns > 0).any(axis=1) if sparse else ~zero.any(axis=1)
            means = np.full(len(columns), np.nan)
            means[used] = row_means(np.log(columns[used] + zero[used]))
            return means

        fitted = replace(self, reference=np.concatenate(in_parallel(log_means, blocks(*x.T.shape))))
        # DESeq2 gives these factors the geometric mean 1.
        return (
            replace(self, reference=fitted.reference + np.log(fitted.factors(x)).mean()) if sparse else fitted
        )

    def factors(self, x: Matrix) -> Vector:
        """(n, p) -> (n,). A row with no count to compare has the factor 1."""
        if not len(used := np.flatnonzero(~np.isnan(self.reference))):
            return np.ones(len(x))

        def medians(rows: Matrix) -> Vector:
            counts = rows.take(used, axis=1)
            counts[counts == 0] = np.nan
            return row_medians(np.log(counts, out=counts) - self.reference[used])

        return np.exp(np.nan_to_num(per_row(medians, x)))

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(np.divide, x, self.factors(x))

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, {"s_i": self.factors(row[None])[0]}

    def code(self) -> str:
        return f"$x.div(size_factors($x, $known, {REFERENCE.of(self.values) == 'poscounts'}), axis=0)"

    def sentence(self) -> Text:
        if REFERENCE.of(self.values) == "poscounts":
            return Text(
                "Counts were divided by size factors, the median of ratios (Anders and Huber, 2010) over "
                "the positive counts."
            )
        return Text("Counts were divided by size factors, the median of ratios (Anders and Huber, 2010).")

    def check(self, given: StepInput) -> None:
        given.refuse_negative()
        given.refuse_rows_of_zeros()
        # New rows are compared with the reference that there is.
        if not len(self.reference) and REFERENCE.of(self.values) == "ratio" and not (given.lows > 0).any():
            other = StepSettings("size-factors", {REFERENCE.name: "poscounts"})
            raise InputError(
                Text("Size factors need a variable with no zero; size-factors=poscounts does not."),
                given.replacing(Text("Use all positive counts"), other),
            )


class CountsPerMillion(RowShares):
    """Each row's shares, times a million: Law and others (2014), Genome Biology 15."""

    purpose = PURPOSE
    title, formula = Text("counts per million"), r"10^6 × \frac{$x}{$t_i}"
    explanation = Text("Each row is divided by its total t. A few abundant variables can sway that total.")
    source = (
        "Law, C. W., Chen, Y., Shi, W. and Smyth, G. K. (2014). voom: precision weights unlock linear model "
        "analysis tools for RNA-seq read counts. Genome Biology, 15, R29."
    )

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(np.divide, x, self.totals(x) / 1e6)

    def code(self) -> str:
        return "1e6 * shares($x, $known)"

    def sentence(self) -> Text:
        return Text("Counts were converted to counts per million (Law and others, 2014).")


@dataclass(frozen=True, eq=False)
class VarianceStabilising(NumericStep):
    """The closed form for counts of variance bμ + aμ²: Anders and Huber (2010), Genome Biology 11.

    DESeq2 fits that trend to likelihood estimates of the dispersions. Moment estimates are far quicker.
    """

    purpose = PURPOSE
    title, source = "VST", ANDERS_HUBER
    formula = r"2 \text{log}_2(\frac{\sqrt{$x} + \sqrt{$x + $c}}{2})"
    explanation = Text(
        "The variance-stabilising transform is log₂ for large counts, and gentler for those near or below "
        "c, whose noise a logarithm would inflate. It takes size-factored counts."
    )
    function = f'''
def vst(x, known):
    """Fit variance / mean² = a + b / mean as a gamma regression, and stabilise (Anders and Huber, 2010)."""
    mean, variance = known.mean().to_numpy(), known.var().fillna(0).to_numpy()
    used = mean > ({LEAST_MEAN} if (mean > {LEAST_MEAN}).sum() >= {FEWEST_GENES} else 0)
    design, spread = np.column_stack([np.ones(used.sum()), 1 / mean[used]]), variance[used] / mean[used] ** 2
    trend = np.array([0.1, 1])
    for turn in range({TREND_ROUNDS}):
        ratio = spread / (design @ trend)
        near = ((ratio > {TREND_RATIOS[0]}) & (ratio < {TREND_RATIOS[1]})) | (turn == 0)
        weighted = (design / (design @ trend)[:, None])[near]
        trend = np.linalg.lstsq(weighted, ratio[near], rcond=None)[0].clip([{LEAST_DISPERSION}, 1])
    return 2 * np.log2((np.sqrt(x) + np.sqrt(x + trend[1] / trend[0])) / 2)
'''

    # b / a: the count at which Poisson noise equals the biological variation.
    knee: float = 0.0

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        mean, variance = column_moments(x)
        used = mean > (LEAST_MEAN if np.count_nonzero(mean > LEAST_MEAN) >= FEWEST_GENES else 0)
        design, spread = np.array([np.ones(used.sum()), 1 / mean[used]]), variance[used] / mean[used] ** 2
        trend = np.array([0.1, 1])
        # A gamma regression with the identity link, by iteratively reweighted least squares.
        for turn in range(TREND_ROUNDS):
            ratio = spread / (expected := trend @ design)
            near = ((ratio > TREND_RATIOS[0]) & (ratio < TREND_RATIOS[1])) | (turn == 0)
            weighted = design * (near / expected)
            solution = np.linalg.lstsq(weighted @ weighted.T, weighted @ ratio, rcond=None)[0]
            # No count is less noisy than a Poisson count.
            trend = solution.clip([LEAST_DISPERSION, 1])
        return replace(self, knee=float(trend[1] / trend[0]))

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(lambda x: 2 * np.log2(np.sqrt(x) + np.sqrt(x + self.knee)) - 2, x)

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, {"c": self.knee}

    def code(self) -> str:
        return "vst($x, $known)"

    def sentence(self) -> Text:
        return Text(
            "A variance-stabilising transform (Anders and Huber, 2010) was applied, from a dispersion trend "
            "fitted to moment estimates."
        )

    def check(self, given: StepInput) -> None:
        given.refuse_negative()


class ZerosMissing(NumericStep):
    """Makes gaps of the zeros that instruments write for "not detected"."""

    purpose = PURPOSE
    title, parameters, screens = Text("zeros as missing"), (COLUMNS,), True
    formula = r"$x \quad \text{if} \quad $x ≠ 0"
    explanation = Text("An intensity of zero means that nothing was detected, so it becomes a gap to fill.")
    source = (
        "Karpievitch, Y. V., Dabney, A. R. and Smith, R. D. (2012). Normalization and missing value "
        "imputation for label-free LC-MS analysis. BMC Bioinformatics, 13(Suppl 16), S5."
    )

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(lambda x: np.where(x == 0, np.nan, x), x)

    def worked(self, row: Vector, column: int) -> Worked:
        return "$x", {}

    def code(self) -> str:
        return "$x.mask($x == 0)"

    def sentence(self) -> Text:
        return Text("Zeros were treated as missing values (Karpievitch and others, 2012).")


@dataclass(frozen=True, eq=False)
class MedianLevel(NumericStep):
    """Median normalisation of logarithms: Karpievitch and others (2012), BMC Bioinformatics 13."""

    purpose = PURPOSE
    title, formula, source = Text("level the medians"), "$x - $m_i + $M", ZerosMissing.source
    normalises = True
    explanation = Text(
        "Each row is shifted from its own median m to the mean M of all the rows' medians. After a "
        "logarithm, that removes differences in how much was loaded."
    )

    level: float = 0.0

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        return replace(self, level=float(row_means(per_row(row_medians, x)[None])[0]))

    def apply(self, x: Matrix) -> Matrix:
        return cellwise(np.subtract, x, per_row(row_medians, x) - self.level)

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, {"m_i": row_medians(row[None])[0], "M": self.level}

    def code(self) -> str:
        return "$x.sub($x.median(axis=1), axis=0) + $known.median(axis=1).mean()"

    def sentence(self) -> Text:
        return Text("The observations were shifted to a common median (Karpievitch and others, 2012).")
