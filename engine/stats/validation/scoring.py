"""Held-out scores, whether they beat chance, and the choice that a cross-validation curve makes."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.text import Text
from engine.stats.validation.folds import Plan
from engine.stats.validation.target import Labels

# Users try one method after another, and at 5% noise would soon pass.
SIGNIFICANCE = 0.01
# More than 1% would need, because folds share training rows and a score varies more than its error says.
STANDARD_ERRORS = 3


@dataclass(frozen=True, eq=False)
class Score:
    """Accuracy for groups and R² for a number, from rows that no part of their fit has seen."""

    metric: str
    value: float
    by_fold: Vector
    # What guessing the commonest group, or the mean, would score.
    chance: float
    # Of each shuffle of the target, put through the same procedure.
    shuffled: Vector
    # Positions in the table of the rows scored, with what they are and what they were taken for.
    rows: Indices
    observed: Labels
    predicted: Labels

    @property
    def spread(self) -> float:
        return float(self.by_fold.std(ddof=1)) if len(self.by_fold) > 1 else 0.0

    @property
    def beats_guessing(self) -> bool:
        if self.metric == "accuracy":
            error = np.sqrt(self.chance * (1 - self.chance) / len(self.rows))
            return bool(self.value >= min(self.chance + STANDARD_ERRORS * error, 1))
        # The t test of the correlation between predicted and observed. R² is at most its square.
        return self.value * (len(self.rows) - 2) > STANDARD_ERRORS**2 * (1 - self.value)

    @property
    def p_value(self) -> float:
        return (1 + int(np.count_nonzero(self.shuffled >= self.value - 1e-12))) / (1 + len(self.shuffled))

    @property
    def beats_shuffles(self) -> bool:
        """Where the shuffles are too few for a test at 1%, it has to beat every one of them."""
        return self.p_value <= max(SIGNIFICANCE, 1 / (1 + len(self.shuffled)))

    @property
    def beats_chance(self) -> bool:
        return self.beats_guessing and self.beats_shuffles

    @property
    def title(self) -> Text:
        return Text("Held-out accuracy") if self.metric == "accuracy" else Text("Held-out R²")

    def written(self, value: float) -> str:
        return (f"{value:.1%}" if self.metric == "accuracy" else f"{value:z.3f}").replace("-", "−")


def score_of(plan: Plan, labels: Labels, predicted: Labels, folds: int | None = None) -> Score:
    """Score the true labels, in the first row, and the shuffles: (b, n) twice. `folds` are those done."""
    done = np.flatnonzero(plan.fold_of < folds) if folds else slice(None)
    truth, guesses, fold_of = labels[:, done], predicted[:, done], plan.fold_of[done]
    if plan.target.groups:
        metric, chance = "accuracy", float(np.bincount(plan.labels).max() / len(plan.labels))
        merits = truth == guesses
    else:
        # Against the variance of all the rows, so that a fold of one row has a score and the folds add up.
        metric, chance = "r2", 0.0
        merits = 1 - np.square(truth - guesses) / plan.labels.var()
    values, by_fold = merits.mean(axis=1), np.bincount(fold_of, merits[0]) / np.bincount(fold_of)
    rows = plan.study.rows[plan.rows[done]]
    return Score(
        metric, float(values[0]), by_fold, chance, values[1:], rows, truth[0].copy(), guesses[0].copy()
    )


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
        """Return the best model or, with `simplest`, the first within one standard error of it."""
        mean = self.mean
        margin = np.take_along_axis(self.standard_error, mean.argmin(axis=-1, keepdims=True), -1) * simplest
        # Models that differ only by rounding are the same model.
        bar = mean.min(axis=-1, keepdims=True) + margin + 1e-12 * mean[..., :1]
        return np.asarray((mean <= bar).argmax(axis=-1))
