"""What every method is: fit(TrainingData, Values) -> MethodModel, and apply(MethodModel, Table)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import Notice
from engine.core.parameters import IntegerParameter, Parameter, Values
from engine.core.progress import Progress, no_progress, portion
from engine.core.recipe import MethodSettings
from engine.core.table import Table
from engine.core.text import Text
from engine.stats.prepare.prepared import prepare_new_rows
from engine.stats.validation.data import Preparation, PreparedData, ScaledRows, TrainingData
from engine.stats.validation.folds import FOLDS, Plan, make_plan
from engine.stats.validation.predictor import Predictor, fit_ridge
from engine.stats.validation.scoring import Score, score_of
from engine.stats.validation.target import Labels

M = TypeVar("M", covariant=True)
ModelT = TypeVar("ModelT", bound="MethodModel")

DIMENSIONS = IntegerParameter(
    "components", Text("Dimensions"), Text("How many dimensions the rows are reduced to"), 2, 1, 50
)
# Only the comparison sets this. It takes the place of whatever decides a method's number of dimensions.
LIMIT = IntegerParameter[int | None](
    "limit", DIMENSIONS.title, DIMENSIONS.description, None, 1, DIMENSIONS.high
)


def not_in_comparison(values: Values) -> bool:
    return LIMIT.of(values) is None


@dataclass(frozen=True, eq=False)
class Embedding:
    """Rows in a few dimensions."""

    # Positions in the table, ascending.
    rows: Indices
    scores: Matrix
    names: Sequence[str]
    # Each dimension's share of the variance. Without it, the dimensions share no unit.
    explained: Vector | None = None


@dataclass(frozen=True, eq=False)
class MethodModel(ABC):
    """All that a method learned from its training rows, their preparation included."""

    # Its dimensions are this, numbered from 1.
    prefix: ClassVar[str] = "D"

    preparation: Preparation
    # From the reduced rows to the target.
    predictor: Predictor | None = field(default=None, kw_only=True)

    @abstractmethod
    def transform(self, x: ScaledRows) -> Matrix:
        """Reduce rows: (n, p) -> (n, k)."""

    def predict(self, x: ScaledRows) -> Labels:
        """Return each row's number, or the index of its group."""
        assert self.predictor
        return np.asarray(self.predictor(self.transform(x))[0])

    @property
    def domain_components(self) -> int | None:
        """How many principal components judge whether a row is outside the model. None is PCA's default."""
        return None

    def names(self, count: int) -> list[str]:
        return [f"{self.prefix}{index + 1}" for index in range(count)]

    def embed(self, x: ScaledRows, rows: Indices) -> Embedding | None:
        """Return what to plot of the rows, which lie at these positions in their table."""
        scores = self.transform(x)
        return Embedding(rows, scores, self.names(scores.shape[1]))


Fitter = Callable[[TrainingData, Values, Progress], MethodModel]


@dataclass(frozen=True, eq=False)
class MethodResult(Generic[M]):
    """A model with the rows that it was fitted to, and its held-out score once that is known."""

    data: PreparedData
    model: M
    embedding: Embedding | None
    _: KW_ONLY
    score: Score | None = None
    notices: Sequence[Notice] = ()
    # While a training or a search goes on: the parameter values under which it would end here.
    ending: Values = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class RunContext:
    """The inputs of one run of a method, and where it reports."""

    data: PreparedData
    settings: MethodSettings
    progress: Progress
    # Takes each partial result. None where nobody is looking, so that none need be made.
    watcher: Callable[[MethodResult[Any]], object] | None = None

    @property
    def values(self) -> Values:
        return self.settings.values

    @property
    def plan(self) -> Plan:
        return self.data.cached("plan", FOLDS.of(self.values), lambda: make_plan(self.data, self.settings))

    @property
    def level_plan(self) -> Plan:
        """The folds that tune the final fit, which is to the values themselves and never to their changes."""
        if not self.plan.dependence.on_changes:
            return self.plan
        return self.data.cached(
            "levels", FOLDS.of(self.values), lambda: make_plan(self.data, self.settings, True)
        )

    def step(self, start: float, end: float) -> Progress:
        return portion(self.progress, start, end)

    def publish(self, make: Callable[[], MethodResult[Any]]) -> None:
        if self.watcher:
            self.watcher(make())


@dataclass(frozen=True)
class Method:
    """A way to reduce dimensions. Its module imports SciPy and scikit-learn inside functions."""

    title: Text
    purpose: Text
    family: Literal["extract", "select", "compare"]
    # Whether it "needs" a target, "takes" one to be scored on, or only "ignores" that column.
    target: Literal["needs", "takes", "ignores"]
    parameters: tuple[Parameter[Any], ...]
    # Only the comparison has none.
    fit: Fitter | None
    # Replaces the usual run (fit, embed, cross-validate), to tune the final fit or to show it growing.
    run: Callable[[RunContext], MethodResult[Any]] | None = None
    # Whether `fit` looks at the labels, so that it must be repeated for each shuffle of them.
    supervised: bool = False
    # Whether its partial results have an `ending`, at which the user can stop it.
    stoppable: bool = False


@dataclass(frozen=True, eq=False)
class AppliedRows:
    """A table's rows under a model."""

    table: Table
    # The positions of the rows that could be placed.
    rows: Indices
    embedding: Embedding | None
    predicted: Labels | None
    notices: Sequence[Notice]


def apply(model: MethodModel, table: Table, progress: Progress = no_progress) -> AppliedRows:
    """Reduce and predict a table's rows without refitting. Columns are matched by name."""
    return reduce_rows(model, model.preparation.pipeline.stepped(table), progress)


def reduce_rows(model: MethodModel, table: Table, progress: Progress = no_progress) -> AppliedRows:
    """As `apply`, for a table to which the table steps have been applied already."""
    rows, _, _, inputs, notices = prepare_new_rows(model.preparation.pipeline, table, progress)
    x = ScaledRows(inputs, np.arange(len(rows)), model.preparation.scaler)
    predicted = model.predict(x) if model.predictor else None
    return AppliedRows(table, rows, model.embed(x, rows), predicted, (*table.notices, *notices))


def with_predictor(model: ModelT, data: TrainingData) -> ModelT:
    """Give a model that does not predict by itself a ridge regression on its reduced rows."""
    if model.predictor or data.target is None:
        return model
    mean = (x := model.transform(data.x)).mean(axis=0)
    ridge = fit_ridge(data.target, data.labels[None], x - mean)
    return replace(model, predictor=Predictor(ridge.weights, ridge.offsets - mean @ ridge.weights))


def cross_validate(fit: Fitter, plan: Plan, values: Values, progress: Progress) -> Score:
    """Fit afresh in each fold, and predict its held-out rows."""
    predicted = np.zeros_like(plan.labels)
    for fold, step in plan.folds(progress):
        model = with_predictor(fit(fold.training, values, step), fold.training)
        predicted[fold.test] = model.predict(fold.held_out)
    return score_of(plan, plan.labels[None], predicted[None])
