"""An auto-encoder (Kramer 1991), and its reconstruction error on held-out rows beside that of PCA."""

from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks, sample_of, take
from engine.core.notices import InputError
from engine.core.parameters import ChoiceParameter, IntegerParameter, Values
from engine.core.progress import Progress
from engine.core.text import Text
from engine.stats.methods.base import (
    DIMENSIONS,
    Embedding,
    Method,
    MethodModel,
    MethodResult,
    RunContext,
)
from engine.stats.methods.selection import (
    pca_of,
)
from engine.stats.prepare.moments import measure
from engine.stats.validation.data import Preparation, PreparedData, ScaledRows, TrainingData
from engine.stats.validation.folds import FEWEST_ROWS, holdout

UNITS = ChoiceParameter(
    "units",
    Text("Units"),
    Text("Nonlinear units can follow a curve; linear ones find what PCA finds"),
    "tanh",
    {"tanh": Text("Nonlinear (tanh)"), "linear": Text("Linear")},
)
HIDDEN = IntegerParameter(
    "hidden",
    Text("Layer size"),
    Text("How many units lie on each side of the bottleneck"),
    32,
    2,
    128,
    advanced=True,
    applies=lambda values: UNITS.of(values) != "linear",
)
ROUNDS = IntegerParameter(
    "rounds",
    Text("Rounds"),
    Text("How long to train. Raising it goes on from where the training is."),
    300,
    1,
    2000,
    step=50,
)
HELD_OUT_SHARE = 0.2
# A wider table goes in as this many principal components.
MOST_INPUTS = 64
# The curves and the moving picture are drawn from this many rows.
CURVE_ROWS, LIVE_ROWS = 400, 2000
# Where no curve is drawn, it trains this many rounds between two chances to cancel.
UNWATCHED_ROUNDS = 20
# A round is this many steps, each on a batch of rows drawn with replacement.
STEPS, BATCH = 10, 128
LEARNING_RATE = 0.01
# The weight decay is this times the columns over the rows, so that a small table is not learned by heart.
DECAY = 14.0
# From the usual small weights tanh is all but straight, and training can rest for long at what PCA finds.
# So the two wide layers start this much steeper.
STEEPNESS = 5
# Training can magnify a difference in the last digit without limit. Rounded rows are the same by any route.
DECIMALS = 3


@dataclass(frozen=True, eq=False)
class Network:
    """The weights at one moment of the training. The bottleneck comes after half of the layers."""

    layers: tuple[tuple[Matrix, Vector], ...]
    linear: bool
    # What the rows are divided by on the way in.
    size: float

    def encode(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, k)"""
        return np.vstack([self._through(x[rows], len(self.layers) // 2) for rows in blocks(len(x), 32)])

    def reconstruct(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, p)"""
        return self._through(x, len(self.layers)) * self.size

    def _through(self, x: Matrix, depth: int) -> Matrix:
        x = x / self.size
        for index, (weights, bias) in enumerate(self.layers[:depth], 1):
            x = x @ weights + bias
            x = x if self.linear or index == len(self.layers) else np.tanh(x)
        return x


class Trainer:
    """Trains scikit-learn's perceptron to reconstruct its input."""

    def __init__(self, x: Matrix, values: Values, seed: int) -> None:
        from sklearn.neural_network import MLPRegressor

        self._linear = UNITS.of(values) == "linear"
        # One divisor for all the columns, which keeps their shares of the variance.
        self._size = float(np.sqrt(np.einsum("ij,ij->", x, x) / x.size)) or 1.0
        self._x = np.ascontiguousarray(x / self._size).round(DECIMALS).astype(np.float32)
        self._random = np.random.default_rng(seed)
        count, hidden = DIMENSIONS.of(values), HIDDEN.of(values)
        self.parameters = {
            "hidden_layer_sizes": (count,) if self._linear else (hidden, count, hidden),
            "activation": "identity" if self._linear else "tanh",
            "alpha": 0.0 if self._linear else DECAY * x.shape[1] / len(x),
            "batch_size": BATCH,
            "learning_rate_init": LEARNING_RATE,
            "shuffle": False,
            "random_state": seed,
        }
        self._perceptron = MLPRegressor(**self.parameters)
        if not self._linear:
            # It has no weights until it has taken a step.
            started = self._take_steps(1)
            for weights in (*started.coefs_[::2], *started.intercepts_[::2]):
                weights *= STEEPNESS

    def _take_steps(self, steps: int) -> Any:
        from sklearn import config_context

        rows = self._x[self._random.integers(len(self._x), size=steps * BATCH)]
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return self._perceptron.partial_fit(rows, rows if rows.shape[1] > 1 else rows[:, 0])

    def train(self, rounds: int = 1) -> Network:
        """Several rounds at once end where they would one by one, and spare scikit-learn's checks."""
        fitted = self._take_steps(rounds * STEPS)
        layers = zip(fitted.coefs_, fitted.intercepts_, strict=True)
        return Network(
            tuple((weights.copy(), bias.copy()) for weights, bias in layers), self._linear, self._size
        )


@dataclass(frozen=True, eq=False)
class AutoEncoderModel(MethodModel):
    """A trained network, whose bottleneck gives the scores."""

    prefix = "AE"

    # For a wide table, the principal axes that make the network's inputs.
    axes: Matrix | None
    network: Network

    def transform(self, x: ScaledRows) -> Matrix:
        return self.network.encode(_inputs(x.matrix, self.axes))


def _inputs(x: Matrix, axes: Matrix | None) -> Matrix:
    return x if axes is None else x @ axes


def _total(x: Matrix) -> float:
    return max(float(np.einsum("ij,ij->", x, x)), 1e-300)


def fit(data: TrainingData, values: Values, progress: Progress) -> AutoEncoderModel:
    x, rounds = data.x.matrix, ROUNDS.of(values)
    axes = pca_of(x, MOST_INPUTS, data.recipe)[1] if x.shape[1] > MOST_INPUTS and x.any() else None
    trainer = Trainer(_inputs(x, axes), values, data.recipe.seed)
    for done in range(0, rounds, UNWATCHED_ROUNDS):
        progress(done / rounds)
        network = trainer.train(min(UNWATCHED_ROUNDS, rounds - done))
    return AutoEncoderModel(data.preparation, axes, network)


class Training:
    """A training with the network of every round, so that stopping, going on and undoing cost nothing."""

    def __init__(self, data: PreparedData, values: Values, progress: Progress) -> None:
        self.train, self.held = holdout(data.dependence, HELD_OUT_SHARE, data.recipe.seed)
        pipeline = data.prepared.pipeline.refit(take(data.raw, self.train), progress)
        inputs = pipeline(data.raw)
        self.preparation = Preparation.fit(pipeline, measure(take(inputs, self.train)), data.recipe)
        self.rows = ScaledRows(inputs, np.arange(len(inputs)), self.preparation.scaler)
        self.live_rows = sample_of(len(inputs), LIVE_ROWS, data.recipe.seed)
        x, unseen, live = (
            replace(self.rows, rows=rows).matrix for rows in (self.train, self.held, self.live_rows)
        )
        axes = pca_of(x, MOST_INPUTS, data.recipe)[1]
        self.axes = axes if x.shape[1] > MOST_INPUTS else None
        self.live = _inputs(live, self.axes)
        # The inputs and the sum of squares of some training rows, some held-out rows, and all the held-out.
        parts = x[:CURVE_ROWS], unseen[:CURVE_ROWS], unseen
        self.seen, self.watched, self.unseen = ((_inputs(part, self.axes), _total(part)) for part in parts)
        leading = axes[:, : DIMENSIONS.of(values)]
        self.pca_watched, self.pca_error = (1 - _total(part @ leading) / _total(part) for part in parts[1:])
        self.trainer = Trainer(_inputs(x, self.axes), values, data.recipe.seed)
        self.networks: list[Network] = []
        self.errors: list[tuple[float, float]] = []
        self._lock = Lock()

    def reach(self, rounds: int) -> None:
        # A job that has been replaced may still be in its last round.
        with self._lock:
            while len(self.networks) < rounds:
                network = self.trainer.train()
                self.errors.append((_error(network, *self.seen), _error(network, *self.watched)))
                self.networks.append(network)


def _error(network: Network, inputs: Matrix, total: float) -> float:
    """Return the share of a sum of squares that is not reconstructed, or is not in the inputs at all."""
    return 1 - (_total(inputs) - _total(inputs - network.reconstruct(inputs))) / total


@dataclass(frozen=True, eq=False)
class AutoEncoderResult(MethodResult[AutoEncoderModel]):
    """The network after some rounds of a training, with its held-out error and that of PCA."""

    training: Training
    rounds: int
    error: float
    pca_error: float


def run(context: RunContext) -> AutoEncoderResult:
    data, values, rounds = context.data, context.values, ROUNDS.of(context.values)
    if len(data.rows) < FEWEST_ROWS:
        raise InputError(
            Text("An auto-encoder needs at least {least} rows, not {n}.", least=FEWEST_ROWS, n=len(data.rows))
        )
    shape = DIMENSIONS.of(values), UNITS.of(values), HIDDEN.of(values)
    training = data.cached("training", shape, lambda: Training(data, values, context.step(0, 0)))

    def result(done: int) -> AutoEncoderResult:
        network = training.networks[done - 1]
        model = AutoEncoderModel(training.preparation, training.axes, network)
        if finished := done == rounds:
            # From a copy, so that the scaled table is not kept with the training.
            embedding = model.embed(replace(training.rows), data.rows)
            errors = _error(network, *training.unseen), training.pca_error
        else:
            embedding = Embedding(
                data.rows[training.live_rows], network.encode(training.live), model.names(shape[0])
            )
            errors = training.errors[done - 1][1], training.pca_watched
        ending = {} if finished else {ROUNDS.name: done}
        return AutoEncoderResult(
            data,
            model,
            embedding,
            training,
            done,
            max(errors[0], 0),
            max(errors[1], 0),
            notices=data.dependence.notices,
            ending=ending,
        )

    for done in range(len(training.networks) + 1, rounds + 1):
        context.progress(done / rounds)
        training.reach(done)
        if done % 3 == 1 and done < rounds:
            context.publish(partial(result, done))
    return result(rounds)


METHOD = Method(
    Text("Auto-encoder"),
    Text("A neural network that compresses each row through a bottleneck"),
    "extract",
    "ignores",
    (DIMENSIONS, UNITS, ROUNDS, HIDDEN),
    fit,
    run,
    stoppable=True,
)
