"""A seeded genetic search for a subset of the variables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector, blocks
from engine.stats.methods.gram_compression import Rows
from engine.stats.methods.selection import ranked, relevance
from engine.stats.methods.settings import MethodSettings
from engine.stats.validation.folds import Fold
from engine.stats.validation.target import Labels, Target

Subset = tuple[int, ...]
ELITE, TOURNAMENT = 2, 3
# The search ends once the best subset has stood for this many generations.
PATIENCE = 20


class Fitness:
    """The R² of least squares on a subset, cross-validated on a fold's inner folds."""

    def __init__(self, fold: Fold, target: Target, labels: Labels) -> None:
        y = target.contrasts(labels)
        y = y - y.mean(axis=0)
        parts = [Rows.of(fold.x_train[rows], y[rows]) for rows in fold.inner]
        # After the variables come the intercept, and a column of zeros that pads the smaller subsets.
        self._width, height = fold.x_train.shape[1], max(len(part.x) for part in parts)
        self._x = np.zeros((self._width + 2, len(parts), height))
        self._y = np.zeros((len(parts), height, y.shape[1]))
        for slot, part in enumerate(parts):
            self._x[:-2, slot, : len(part.x)], self._x[-2, slot, : len(part.x)] = part.x.T, part.ones
            self._y[slot, : len(part.x)] = part.y
        self._total = max(float(np.square(y).sum()), 1e-300)
        self._known: dict[Subset, float] = {}

    def __call__(self, subsets: Sequence[Subset]) -> Vector:
        new = [subset for subset in dict.fromkeys(subsets) if subset not in self._known]
        for part in blocks(len(new), self._x[0].size):
            self._known.update(zip(new[part], self._work_out(new[part]).tolist(), strict=True))
        return np.array([self._known[subset] for subset in subsets])

    def _work_out(self, subsets: list[Subset]) -> Vector:
        size = max(map(len, subsets))
        columns = [[*subset, self._width, *[self._width + 1] * (size - len(subset))] for subset in subsets]
        x: Matrix = self._x[np.array(columns)].transpose(0, 2, 1, 3)  # (subsets, folds, size + 1, rows)
        xx, xy = x @ x.transpose(0, 1, 3, 2), x @ self._y
        rest = xx.sum(axis=1, keepdims=True) - xx
        # A trace of ridge makes duplicated and empty columns harmless.
        diagonal = np.arange(size + 1)
        rest[..., diagonal, diagonal] += (
            1e-9 * xx.sum(axis=1, keepdims=True)[..., diagonal, diagonal] + 1e-200
        )
        slopes = np.linalg.solve(rest, xy.sum(axis=1, keepdims=True) - xy)
        return np.asarray((slopes * (2 * xy - xx @ slopes)).sum(axis=(1, 2, 3)) / self._total)


@dataclass(frozen=True, eq=False)
class Generation:
    best: Indices
    best_fitness: float
    mean_fitness: float
    # The share of its subsets that hold each variable.
    shares: Vector


def evolve(
    fold: Fold, target: Target, labels: Labels, settings: MethodSettings, most: int, seed: int
) -> Iterator[Generation]:
    """Yield each generation of subsets of 1 to `most` variables. The last one's best is the answer."""
    fitness, random, width = Fitness(fold, target, labels), Random(seed), fold.x_train.shape[1]
    # Among thousands of variables blind draws find nothing, so those close to the target are drawn more.
    order = ranked(relevance(fold.scaled, target, labels))
    pool: list[int] = order[fold.scaled.sizes[order] > 0].tolist() or [0]
    most = min(most, len(pool))

    def gene() -> int:
        place = random.random()
        return pool[int((len(pool) + 1) ** place - 1 if random.random() < 0.6 else place * len(pool))]

    def child(mother: Subset, father: Subset) -> Subset:
        genes = {g for g in (*mother, *father) if (g in mother and g in father) or random.random() < 0.5}
        if genes and random.random() < 0.4:
            genes.remove(random.choice(sorted(genes)))
        if not genes or random.random() < 0.6:
            genes.add(gene())
        return tuple(sorted(random.sample(sorted(genes), most) if len(genes) > most else genes))

    population = [
        tuple(sorted({gene() for _ in range(random.randint(1, most))})) for _ in range(settings.population)
    ]
    record, stood = -np.inf, 0
    for _ in range(settings.generations):
        merits = fitness(population) - settings.size_penalty * np.array([*map(len, population)])
        # Rounded, so that the last digits of a sum cannot reorder subsets that are equally good.
        population = [population[slot] for slot in np.argsort(-merits.round(10), kind="stable")]
        shares = np.bincount([g for subset in population for g in subset], minlength=width) / len(population)
        yield Generation(np.array(population[0]), float(merits.max()), float(merits.mean()), shares)
        record, stood = (merits.max(), 0) if merits.max() > record + 1e-9 else (record, stood + 1)
        if stood == PATIENCE:
            return
        # The population is in order of merit, so the least of a few places wins a tournament.
        winners = [
            population[int(min(random.random() for _ in range(TOURNAMENT)) * len(population))]
            for _ in range(2 * (len(population) - ELITE))
        ]
        population = [*population[:ELITE], *map(child, winners[::2], winners[1::2])]
