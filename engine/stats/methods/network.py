"""The auto-encoder itself: scikit-learn's perceptron, trained to give back what it is given."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.neural_network import MLPRegressor

from engine.core.arrays import Matrix, Vector, blocks
from engine.stats.methods.settings import MethodSettings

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

    def rebuild(self, x: Matrix) -> Matrix:
        """(n, p) -> (n, p)"""
        return self._through(x, len(self.layers)) * self.size

    def _through(self, x: Matrix, depth: int) -> Matrix:
        x = x / self.size
        for index, (weights, bias) in enumerate(self.layers[:depth], 1):
            x = x @ weights + bias
            x = x if self.linear or index == len(self.layers) else np.tanh(x)
        return x


class Trainer:
    def __init__(self, x: Matrix, settings: MethodSettings, seed: int) -> None:
        self._linear = settings.units == "linear"
        # One divisor for all the columns, which keeps their shares of the variance.
        self._size = float(np.sqrt(np.einsum("ij,ij->", x, x) / x.size)) or 1.0
        self._x = np.ascontiguousarray(x / self._size).round(DECIMALS).astype(np.float32)
        self._random = np.random.default_rng(seed)
        count = settings.components
        self.parameters = {
            "hidden_layer_sizes": (count,) if self._linear else (settings.hidden, count, settings.hidden),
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

    def _take_steps(self, steps: int) -> MLPRegressor:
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
