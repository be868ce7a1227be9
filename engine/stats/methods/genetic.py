"""Selecting variables with a seeded genetic algorithm.

Leardi, Boggia and Terrile (1992), Journal of Chemometrics 6.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

import numpy as np

from engine.core.arrays import Matrix, Vector, blocks
from engine.core.parameters import IntegerParameter, RealParameter, Values
from engine.core.progress import Progress
from engine.core.text import Text
from engine.stats.methods.base import (
    LIMIT,
    Method,
    MethodResult,
    RunContext,
    cross_validate,
    not_in_comparison,
    with_predictor,
)
from engine.stats.methods.selection import (
    SELECTION_PARAMETERS,
    Selection,
    ranked,
    relevance,
    selection_result,
)
from engine.stats.validation.cross_products import CompressedRows
from engine.stats.validation.data import TrainingData

POPULATION = IntegerParameter(
    "population",
    Text("Population"),
    Text("How many subsets each generation has"),
    40,
    8,
    500,
    step=10,
    advanced=True,
)
GENERATIONS = IntegerParameter(
    "generations",
    Text("Generations"),
    Text("The most to breed; it ends sooner if nothing improves"),
    60,
    1,
    1000,
    step=10,
)
SIZE_PENALTY = RealParameter(
    "size_penalty",
    Text("Size penalty"),
    Text("How much R² a variable must add to be worth keeping"),
    0.01,
    0,
    1,
    applies=not_in_comparison,
)

Subset = tuple[int, ...]
# The best subsets that pass unchanged to the next generation, and how many compete to be a parent.
ELITE, TOURNAMENT = 2, 3
# The chance that a child loses a variable, that it gains one, and that a draw favours the relevant ones.
LOSS, GAIN, GUIDED = 0.4, 0.6, 0.6
# The search ends once the best subset has stood for this many generations.
PATIENCE = 20
# Least squares needs several rows for each variable.
LARGEST_SUBSET, ROWS_PER_VARIABLE = 20, 4
# While the search runs, its picture is drawn from this many rows.
LIVE_ROWS = 3000


@dataclass(frozen=True, eq=False)
class GeneticSelection(Selection):
    """The fittest subset so far, and the course of the search."""

    # The best and the mean fitness of each generation.
    history: tuple[tuple[float, float], ...]
    # The share of all the subsets so far that hold each variable.
    picked: Vector


class Fitness:
    """The R² of least squares on a subset, cross-validated on the inner folds."""

    def __init__(self, data: TrainingData) -> None:
        assert data.target
        y = data.target.contrasts(data.labels)
        y = y - y.mean(axis=0)
        parts = [CompressedRows.of(data.x.matrix[rows], y[rows]) for rows in data.inner]
        # After the variables come the intercept, and a column of zeros that pads the smaller subsets.
        self._width, height = data.x.matrix.shape[1], max(len(part.x) for part in parts)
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
            self._known.update(zip(new[part], self._evaluate(new[part]).tolist(), strict=True))
        return np.array([self._known[subset] for subset in subsets])

    def _evaluate(self, subsets: list[Subset]) -> Vector:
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


def evolve(data: TrainingData, values: Values, progress: Progress) -> Iterator[GeneticSelection]:
    """Yield the best subset after each generation."""
    fitness, random, width = Fitness(data), Random(data.recipe.seed), len(data.norms)
    # Among thousands of variables blind draws find nothing, so those close to the target are drawn more.
    order = ranked(relevance(data))
    pool: list[int] = order[data.norms[order] > 0].tolist() or [0]
    most = min(
        LIMIT.of(values) or max(1, min(LARGEST_SUBSET, len(data.labels) // ROWS_PER_VARIABLE)), len(pool)
    )
    size_penalty = 0 if LIMIT.of(values) else SIZE_PENALTY.of(values)

    def gene() -> int:
        place = random.random()
        return pool[int((len(pool) + 1) ** place - 1 if random.random() < GUIDED else place * len(pool))]

    def child(mother: Subset, father: Subset) -> Subset:
        genes = {g for g in (*mother, *father) if (g in mother and g in father) or random.random() < 0.5}
        if genes and random.random() < LOSS:
            genes.remove(random.choice(sorted(genes)))
        if not genes or random.random() < GAIN:
            genes.add(gene())
        return tuple(sorted(random.sample(sorted(genes), most) if len(genes) > most else genes))

    population = [
        tuple(sorted({gene() for _ in range(random.randint(1, most))})) for _ in range(POPULATION.of(values))
    ]
    record, stood, history, picked = -np.inf, 0, [], np.zeros(width)
    for done in range(GENERATIONS.of(values)):
        progress(done / GENERATIONS.of(values))
        merits = fitness(population) - size_penalty * np.array([*map(len, population)])
        # Rounded, so that the last digits of a sum cannot reorder subsets that are equally good.
        population = [population[slot] for slot in np.argsort(-merits.round(10), kind="stable")]
        picked += np.bincount([g for subset in population for g in subset], minlength=width) / len(population)
        history.append((float(merits.max()), float(merits.mean())))
        yield GeneticSelection(
            data.preparation, np.array(population[0]), tuple(history), picked / len(history)
        )
        record, stood = (merits.max(), 0) if merits.max() > record + 1e-9 else (record, stood + 1)
        if stood == PATIENCE:
            return
        # The population is in order of merit, so the least of a few places wins a tournament.
        winners = [
            population[int(min(random.random() for _ in range(TOURNAMENT)) * len(population))]
            for _ in range(2 * (len(population) - ELITE))
        ]
        population = [*population[:ELITE], *map(child, winners[::2], winners[1::2])]


def fit(data: TrainingData, values: Values, progress: Progress) -> GeneticSelection:
    return deque(evolve(data, values, progress), maxlen=1)[0]


def run(context: RunContext) -> MethodResult[GeneticSelection]:
    data, plan = context.data, context.level_plan
    share = 1 / (plan.count + 1)

    def so_far(model: GeneticSelection) -> MethodResult[GeneticSelection]:
        ending = {GENERATIONS.name: len(model.history)}
        return MethodResult(data, *selection_result(context, model, LIVE_ROWS), ending=ending)

    for model in evolve(
        plan.fold(plan.count, context.step(0, 0)).training, context.values, context.step(0, share)
    ):
        context.publish(partial(so_far, model))
    # The search may have seen only a sample of the rows.
    model = with_predictor(replace(model, preparation=data.preparation), data.training)
    result = MethodResult(data, *selection_result(context, model))
    context.publish(lambda: result)
    return replace(result, score=cross_validate(fit, context.plan, context.values, context.step(share, 1)))


METHOD = Method(
    Text("Genetic"),
    Text("Search subsets of the variables with a genetic algorithm"),
    "select",
    "needs",
    (SIZE_PENALTY, GENERATIONS, POPULATION, *SELECTION_PARAMETERS),
    fit,
    run,
    supervised=True,
    stoppable=True,
)
