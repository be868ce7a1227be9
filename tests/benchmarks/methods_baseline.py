"""The methods as one would write them with scikit-learn alone, for a target of groups.

Some would take hours. Work that is repeated many times alike is done once, and the other times are counted.
"""

import time
import warnings
from types import SimpleNamespace

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LinearRegression, RidgeCV, lasso_path
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine.stats.methods import autoencoder, kernel_pca, pls
from engine.stats.methods import lasso_path as ours
from engine.stats.methods.genetic import PATIENCE
from engine.stats.methods.registry import parameters_of
from engine.stats.validation.folds import INNER_FOLDS, make_plan
from engine.stats.validation.predictor import RIDGE_PENALTIES
from tests.benchmarks.tools import seconds


class Baseline:
    def __init__(self, result, settings):
        warnings.simplefilter("ignore")
        values = {each.name: each.of(settings.values) for each in parameters_of("compare")}
        self.result, self.settings = result, SimpleNamespace(**values)
        self.x, target = result.data.raw, result.data.target
        if target:
            self.labels, self.y = target.labels, target.columns(target.labels)
            self.held = make_plan(result.data, settings).fold_of == 0
        # The seconds of the repeats that were counted instead of made.
        self.spared = 0.0

    def cost(self, script):
        self.spared = 0.0
        return seconds(script) + self.spared

    def times(self, count, work):
        start, spared = time.perf_counter(), self.spared
        answer = work()
        self.spared += (count - 1) * (time.perf_counter() - start + self.spared - spared)
        return answer

    def scaled(self):
        return StandardScaler().fit_transform(self.x)

    def in_folds(self, work):
        """Call work(training rows, their 0/1 columns, test rows) for each fold."""

        def fold():
            scaler = StandardScaler()
            train = scaler.fit_transform(self.x[~self.held])
            work(train, self.y[~self.held], scaler.transform(self.x[self.held]))

        self.times(self.settings.folds, fold)

    def in_inner_folds(self, train, y, work):
        cut = len(train) // INNER_FOLDS
        self.times(INNER_FOLDS, lambda: work(train[cut:], y[cut:], train[:cut]))

    def classify(self, train, y, test):
        ridge = RidgeCV(RIDGE_PENALTIES * len(train)).fit(train, y)
        return (
            LinearDiscriminantAnalysis().fit(ridge.predict(train), y.argmax(1)).predict(ridge.predict(test))
        )

    def picture(self, x):
        PCA(min(2, len(self.result.model.selected))).fit_transform(x[:, self.result.model.selected])

    # Each of these returns the training and the test rows, reduced.

    def by_kernel(self, train, test, count):
        gamma = 1 / train.shape[1]
        if len(train) <= kernel_pca.EXACT_ROWS:
            model = KernelPCA(count, kernel="rbf", gamma=gamma)
            return model.fit_transform(train), model.transform(test) if len(test) else test
        model = make_pipeline(Nystroem(gamma=gamma, n_components=kernel_pca.LANDMARKS), PCA(count))
        fitted = model.fit_transform(train[: kernel_pca.FITTED_ROWS])
        placed = np.vstack([fitted, model.transform(train[kernel_pca.FITTED_ROWS :])])
        return placed, model.transform(test) if len(test) else test

    def by_network(self, train, test, watch=False):
        if train.shape[1] > autoencoder.MOST_INPUTS:
            pca = PCA(autoencoder.MOST_INPUTS)
            train, test = pca.fit_transform(train), pca.transform(test)
        train, test = train / train.std(), test / train.std()
        hidden, random = self.settings.hidden, np.random.default_rng(0)
        model = MLPRegressor(
            hidden_layer_sizes=(hidden, 2, hidden),
            activation="tanh",
            batch_size=autoencoder.BATCH,
            learning_rate_init=autoencoder.LEARNING_RATE,
            shuffle=False,
        )
        for _ in range(self.settings.rounds):
            rows = train[random.integers(len(train), size=autoencoder.STEPS * autoencoder.BATCH)]
            model.partial_fit(rows, rows)
            for rows in (train[: autoencoder.CURVE_ROWS], test[: autoencoder.CURVE_ROWS]) * watch:
                np.square(model.predict(rows) - rows).sum()
        model.predict(test)
        weights, biases = model.coefs_, model.intercepts_
        return [np.tanh(np.tanh(x @ weights[0] + biases[0]) @ weights[1] + biases[1]) for x in (train, test)]

    def by_variance(self, train, y, test, count):
        kept = np.argsort(-train.var(axis=0))[:count]
        return train[:, kept], test[:, kept]

    def by_correlation(self, train, y, test, count):
        kept = []
        for index in np.argsort(-f_classif(train, y.argmax(1))[0]):
            if np.abs(train[:, index] @ train[:, kept]).max(initial=0) <= 0.9 * len(train):
                kept.append(index)
            if len(kept) == count:
                break
        return train[:, kept], test[:, kept]

    def by_search(self, train, y, test, count):
        """As few new subsets as any search has to try: half of each generation, until its patience ends."""
        f_classif(train, y.argmax(1))
        kept = np.arange(count)

        def fitness():
            self.in_inner_folds(train[:, kept], y, lambda a, b, c: LinearRegression().fit(a, b).predict(c))

        self.times(PATIENCE * self.settings.population // 2, fitness)
        return train[:, kept], test[:, kept]

    def path(self, x, y, count=ours.PENALTIES):
        """Only the first penalties, which leave few variables and are the quickest, are solved."""
        y, solved = y - y.mean(axis=0), 3
        highest = np.linalg.norm(x.T @ y, axis=1).max() / len(x)
        alphas = highest * np.geomspace(1, 1e-3 if len(x) > x.shape[1] else 1e-2, ours.PENALTIES)[:solved]
        return self.times(count / solved, lambda: lasso_path(x, y, alphas=alphas, precompute=False)[1])

    # The methods.

    def kernel_pca(self):
        self.by_kernel(self.scaled(), self.x[:0], kernel_pca.LISTED)

    def autoencoder(self):
        cut, scaler = len(self.x) // 5, StandardScaler()
        train, test = scaler.fit_transform(self.x[cut:]), scaler.transform(self.x[:cut])
        # One PCA gives its error with two components and, for a wide table, the network's inputs.
        pca = PCA(min(autoencoder.MOST_INPUTS, train.shape[1]))
        train, placed = pca.fit_transform(train), pca.transform(test)
        _ = np.square(test).sum() - np.square(placed[:, :2]).sum()
        self.by_network(train, placed, watch=True)

    def pls(self):
        """One fit of the most components serves every smaller number, as a careful script would have it."""

        def fit(train, y, test):
            return PLSRegression(pls.MOST_COMPONENTS, scale=False).fit(train, y).transform(test)

        def tuned(train, y, test):
            self.times(1 + 0.8 * INNER_FOLDS, lambda: fit(train, y, test))

        PLSRegression(self.result.model.count, scale=False).fit_transform(self.scaled(), self.y)
        self.in_folds(lambda *fold: self.times(1 + self.settings.permutations, lambda: tuned(*fold)))

    def _selection(self, select, count):
        x = self.scaled()
        select(x, self.y, x[:0], count)
        self.picture(x)

        def score(train, y, test):
            train, test = select(train, y, test, count)
            self.classify(train, y, test)

        self.in_folds(score)

    def variance(self):
        self._selection(self.by_variance, 10)

    def correlation(self):
        self._selection(self.by_correlation, 10)

    def genetic(self):
        self._selection(self.by_search, len(self.result.model.selected))

    def lasso(self):
        def fold(train, y, test):
            # The curve that is shown, then the inner curves that choose this fold's penalty.
            self.times(1 + 0.8 * INNER_FOLDS, lambda: self.path(train, y))

        x = self.scaled()
        self.path(x, self.y)
        self.picture(x)
        self.in_folds(fold)

    def compare(self):
        count, versions = self.settings.components, 1 + self.settings.controls

        def pls(train, y, test, count):
            model = PLSRegression(count, scale=False).fit(train, y)
            return model.transform(train), model.transform(test)

        def lasso(train, y, test, count):
            kept = np.argsort(-np.abs(self.path(train, y, 3)[..., -1]).sum(axis=0))[:count]
            return train[:, kept], test[:, kept]

        def fold(train, y, test):
            def score(reduced):
                return self.classify(reduced[0], y, reduced[1])

            pca = PCA(count)
            for reduced in [
                (train, test),
                (pca.fit_transform(train), pca.transform(test)),
                self.by_kernel(train, test, count),
                self.by_network(train, test),
                self.by_variance(train, y, test, count),
            ]:
                self.times(versions, lambda reduced=reduced: score(reduced))
            for reduce in (pls, self.by_correlation, lasso, self.by_search):
                self.times(versions, lambda reduce=reduce: score(reduce(train, y, test, count)))

        self.in_folds(fold)
