"""Names for array types, and the means to work through a big array in cache-sized blocks."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.core.progress import Progress, no_progress

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]

S = TypeVar("S")
T = TypeVar("T")

# A block this size, and one temporary like it, stay in a core's own cache.
BLOCK_CELLS = 1 << 16
THREADS = min(os.cpu_count() or 1, 8)


def blocks(length: int, width: int = 1, at_least: int = 1) -> list[slice]:
    """Cut range(length) into slices of about BLOCK_CELLS cells, where each index stands for `width` cells."""
    step = max(at_least, BLOCK_CELLS // max(width, 1))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def sample_of(count: int, most: int, seed: "int | np.random.Generator" = 0) -> Indices:
    """Return all of range(count), or a seeded sample of it, ascending."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def take(values: Matrix, rows: Indices) -> Matrix:
    """Pick rows, keeping each column in one run of memory."""
    # Clipping spares the check of every index, which costs more than the copying.
    return values.T.take(rows, axis=1, mode="clip").T


def in_turn(parts: list[slice], progress: Progress = no_progress) -> Iterator[slice]:
    """Yield each part, reporting progress. For work that BLAS already spreads over the cores."""
    for done, part in enumerate(parts):
        progress(done / len(parts))
        yield part


def in_parallel(work: Callable[[slice], T], parts: list[slice], progress: Progress = no_progress) -> list[T]:
    """Return work(part) for each part, in order, using several threads where that pays."""
    if len(parts) < 2 * THREADS:
        return [work(part) for part in in_turn(parts, progress)]
    errors = np.geterr()

    def run(share: int) -> list[T]:
        own = parts[share * len(parts) // THREADS : (share + 1) * len(parts) // THREADS]
        with np.errstate(**errors):  # threads do not inherit it
            return [work(part) for part in in_turn(own, progress)]

    with ThreadPoolExecutor(THREADS) as pool:
        return [answer for answers in pool.map(run, range(THREADS)) for answer in answers]


def in_pipeline(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Yield work(item) in order, using several threads but taking only a few items ahead."""
    with ThreadPoolExecutor(THREADS) as pool:
        waiting = deque[Future[T]]()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
