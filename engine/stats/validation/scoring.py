"""Held-out scores, whether they beat chance, and the choice that a cross-validation curve makes."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.parameters import ChoiceParameter
from engine.core.text import Text
from engine.stats.validation.dependence import Dependence
from engine.stats.validation.folds import FEWEST_ROWS, Plan, autocorrelations, variance_inflation
from engine.stats.validation.target import Labels, Target

ONE_STANDARD_ERROR = ChoiceParameter(
    "simplest",
    Text("Choose"),
    Text("The simplest model within one standard error of the least error, or that with the least"),
    True,
    {True: Text("One-SE rule"), False: Text("Least error")},
    spelling="--least-error",
    advanced=True,
)
# Users try one method after another, and at 5% noise would soon pass.
SIGNIFICANCE = 0.01
# More than 1% would need, because folds share training rows and a score varies more than its error says.
STANDARD_ERRORS = 3
# Fewer shuffles than this give no usable standard deviation.
FEWEST_SHUFFLES = 19
# Scores closer than this are equal.
ROUNDING = 1e-12
# Autocorrelations at longer lags than this share of a series are mostly noise.
LAG_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Metric:
    """One measure of held-out predictions: over all the rows, in each fold, and under the null hypothesis."""

    value: float
    by_fold: Vector
    # What guessing would score.
    chance: float
    # Of each shuffle of the target, put through the same procedure.
    shuffled: Vector

    @property
    def spread(self) -> float:
        return float(self.by_fold.std(ddof=1)) if len(self.by_fold) > 1 else 0.0

    @property
    def shuffled_mean(self) -> float:
        return float(self.shuffled.mean()) if len(self.shuffled) else self.chance


@dataclass(frozen=True, eq=False)
class Score(Metric):
    """R² for a number, and for groups the balanced accuracy: the mean share of each group that is found.

    Brodersen, Ong, Stephan and Buhmann (2010), "The balanced accuracy and its posterior distribution".
    """

    # For groups, the share of all the rows that are right.
    accuracy: Metric | None
    # Positions in the table of the rows scored, with their targets and predictions, or the changes of these.
    rows: Indices
    observed: Labels
    predicted: Labels
    # The effective sample size: how many independent rows, in equal groups, would tell as much.
    effective_rows: float
    dependence: Dependence
    forward: bool
    # Why no test is valid, if none is.
    obstacle: Text | None
    # How many methods are tried together.
    tests: int = 1

    @property
    def standard_errors(self) -> float:
        """How far above guessing it has to be, with Bonferroni's correction for the number of tests."""
        return -NormalDist().inv_cdf(NormalDist().cdf(-STANDARD_ERRORS) / self.tests)

    @property
    def plain(self) -> Metric:
        return self.accuracy or self

    @property
    def of_changes(self) -> bool:
        return self.dependence.on_changes and not self.accuracy

    @property
    def rmsecv(self) -> float:
        """The root mean squared error of cross-validation, for a number."""
        return float(np.sqrt(np.mean(np.square(self.predicted - self.observed))))

    @property
    def beats_guessing(self) -> bool:
        if self.accuracy:
            error = np.sqrt(self.chance * (1 - self.chance) / self.effective_rows)
            if not (self.forward or self.dependence.independent) and len(self.shuffled) >= FEWEST_SHUFFLES:
                # With few subjects, folds that share them spread the score well beyond the binomial error.
                error = max(error, self.shuffled.std(ddof=1))
            return bool(self.value >= min(self.chance + self.standard_errors * error, 1) - ROUNDING)
        # The t test of the correlation between predicted and observed. R² is at most its square.
        return self.value * max(self.effective_rows - 2, 0) > self.standard_errors**2 * (1 - self.value)

    @property
    def as_good(self) -> int:
        """How many shuffles did as well."""
        return int(np.count_nonzero(self.shuffled >= self.value - ROUNDING))

    @property
    def p_value(self) -> float:
        return (1 + self.as_good) / (1 + len(self.shuffled))

    @property
    def beats_shuffles(self) -> bool:
        """Where the shuffles are too few for a test at 1%, it has to beat every one of them."""
        return not self.as_good or self.p_value <= SIGNIFICANCE

    @property
    def beats_chance(self) -> bool:
        return not self.obstacle and self.beats_guessing and self.beats_shuffles

    @property
    def title(self) -> Text:
        if self.accuracy:
            return Text("Held-out balanced accuracy")
        return Text("Held-out R² of the changes") if self.of_changes else Text("Held-out R²")

    def written(self, value: float) -> str:
        return (f"{value:.1%}" if self.accuracy else f"{value:z.3f}").replace("-", "−")


def score_of(plan: Plan, labels: Labels, predicted: Labels, folds: int | None = None) -> Score:
    """Score the true labels, in the first row, and the shuffles: (b, n) twice. `folds` are those done."""
    done = plan.tested[plan.fold_of[plan.tested] < (folds or plan.count)]
    truth, guesses, fold_of = labels[:, done], predicted[:, done], plan.fold_of[done]
    target, dependence = replace(plan.target, labels=truth[0].copy()), plan.dependence.subset(done)

    def metric(merits: Matrix, chance: float) -> Metric:
        values = merits.mean(axis=1)
        return Metric(
            float(values[0]), np.bincount(fold_of, merits[0]) / np.bincount(fold_of), chance, values[1:]
        )

    if target.groups:
        hits, sizes = truth == guesses, target.sizes[target.sizes > 0]
        values = np.array([*map(_balanced_accuracy, truth, hits)])
        by_fold = [
            _balanced_accuracy(truth[0, fold_of == k], hits[0, fold_of == k]) for k in np.unique(fold_of)
        ]
        judged = Metric(float(values[0]), np.array(by_fold), 1 / len(sizes), values[1:])
        accuracy, rows = (
            metric(hits, float(sizes.max() / len(done))),
            len(sizes) ** 2 / float((1 / sizes).sum()),
        )
    else:
        # Against the variance of all the rows, so that a fold of one row has a score and the folds add up.
        variances = labels[:, plan.tested].var(axis=1, keepdims=True)
        judged, accuracy, rows = metric(1 - np.square(truth - guesses) / variances, 0.0), None, len(done)
    rows /= _design_effect(dependence, target.contrasts(truth[0]), target.contrasts(guesses[0]))
    return Score(
        **vars(judged),
        accuracy=accuracy,
        rows=plan.data.rows[plan.rows[done]],
        observed=target.labels,
        predicted=guesses[0].copy(),
        effective_rows=rows,
        dependence=dependence,
        forward=plan.forward,
        obstacle=dependence.obstacle or _shortage(dependence, target, rows, plan.forward),
    )


def _balanced_accuracy(truth: Labels, hits: Mask) -> float:
    sizes = np.bincount(truth)
    return float((np.bincount(truth, hits)[sizes > 0] / sizes[sizes > 0]).mean())


def _design_effect(dependence: Dependence, y: Matrix, guesses: Matrix) -> float:
    """Return how much the dependence raises the variance of the correlation of unrelated y and guesses.

    For clusters it is Moulton's (1986) factor, and for series Bartlett's (1935) sum over the lags.
    """

    def clustered(clusters: Indices) -> float:
        others = np.square(np.bincount(clusters)).sum() / len(clusters) - 1
        intraclass = np.clip((variance_inflation(guesses, clusters) - 1) / (others or np.inf), 0, 1)
        return max(1 + float(intraclass) * (variance_inflation(y, clusters) - 1), 1)

    effect = 1.0 if dependence.clusters is None else clustered(dependence.clusters)
    if dependence.times is None:
        return effect
    products = autocorrelations(y[dependence.order]) * autocorrelations(guesses[dependence.order])
    effect = max(effect, 1 + 2 * float(products[1 : 1 + int(LAG_SHARE * len(y))].sum()))
    return effect if dependence.clusters is None else effect * clustered(dependence.times)


def _shortage(dependence: Dependence, target: Target, rows: float, forward: bool) -> Text | None:
    """Return why dependent rows are too few for a test, if they are."""
    if dependence.independent:
        return None
    if not forward and (subjects := len(dependence.sizes)) < FEWEST_ROWS:
        return Text("A test needs at least {least} subjects, not {n}.", least=FEWEST_ROWS, n=subjects)
    if target.groups:
        if np.count_nonzero(target.sizes) < 2:
            return Text("All the held-out rows are of one group.")
        if not forward and not any(
            np.ptp(dependence.units[target.labels == g]) for g in np.unique(target.labels)
        ):
            return Text("Each group is a single subject, so the two cannot be told apart.")
    if round(rows) < FEWEST_ROWS:
        return Text("The effective sample size is {n:.0f}, too small for a test.", n=rows)
    return None


@dataclass(frozen=True, eq=False)
class Errors:
    """Held-out sums of squared errors, for models from the simplest on: (folds, ..., models)."""

    squares: Matrix
    sizes: Indices

    @property
    def mean(self) -> Matrix:
        return np.asarray(np.maximum(self.squares.sum(axis=0), 0) / self.sizes.sum())

    @property
    def standard_error(self) -> Matrix:
        return np.asarray((self.squares.T / self.sizes).T.std(axis=0, ddof=1) / np.sqrt(len(self.sizes)))

    def choice(self, simplest: bool) -> Indices:
        """Return the best model or, with `simplest`, the first within one standard error of it.

        Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees.
        """
        mean = self.mean
        margin = np.take_along_axis(self.standard_error, mean.argmin(axis=-1, keepdims=True), -1) * simplest
        # Models that differ only by rounding are the same model.
        bar = mean.min(axis=-1, keepdims=True) + margin + 1e-12 * mean[..., :1]
        return np.asarray((mean <= bar).argmax(axis=-1))
