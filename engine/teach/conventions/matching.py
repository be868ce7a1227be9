"""Laying a block of pasted numbers over the figures of one fit, in every way that it might lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.teach.conventions.pasted import Block
from engine.teach.conventions.quantities import MISREAD_SCORES, QUANTITIES, Quantity, Setting
from engine.teach.conventions.variants import places_of

# With fewer significant digits than this, numbers can agree by chance.
CONVINCING_DIGITS = 6
# Leaves room for a tool that works in single precision.
SLACK = 2e-6
# Components out of order are looked for among so many of the first.
FIRST_FEW = 10
MOST_SERIES, MOST_MISREAD = 9, 30


@dataclass(frozen=True, eq=False)
class Match:
    quantity: Quantity
    # With one component to a column.
    block: Block
    expected: Matrix
    # What each row and each column of the block stands for, and the sign that each column has.
    rows: Indices
    components: Indices
    signs: Vector
    # Whether the paste has one component to a row.
    across: bool = False

    @cached_property
    def exact(self) -> bool:
        """Whether each number is right to its last digit."""
        sizes = np.abs(self.expected).max(axis=0)
        # What is zero in theory comes out as rounding error, and its root as rather more.
        slack = np.where(sizes > 0, SLACK * sizes, 1e-7 * sizes.max())
        return bool((np.abs(self.block.values - self.expected) <= 0.5001 * self.block.units + slack).all())

    @cached_property
    def error(self) -> float:
        """The largest difference, as a share of the size of its column."""
        sizes = np.abs(self.expected).max(axis=0)
        sizes = np.maximum(sizes, 0.01 * sizes.max() or 1)
        return float((np.abs(self.block.values - self.expected) / sizes).max())


def explaining(block: Block, setting: Setting) -> list[Match]:
    """Return the match that explains the block or, for a summary table, those that explain its lines.

    Failing both, it is the nearest miss, if the block has the shape of anything at all.
    """
    misses = []
    for match in _readings(block, setting):
        if match.exact:
            return [match]
        misses.append(match)
    for table in (block, block.transposed()):
        if 1 < len(table.values) <= MOST_SERIES:
            lines = [table.line(row) for row in range(len(table.values))]
            found = [next((m for m in _readings(line, setting) if m.exact), None) for line in lines]
            matches = [match for match in found if match and match.quantity.family == "series"]
            if sum(match.block.digits for match in matches) >= CONVINCING_DIGITS and lines[0].values.size > 1:
                return matches
    return [min(misses, key=lambda match: match.error)] if misses else []


def _readings(block: Block, setting: Setting) -> Iterator[Match]:
    is_vector = 1 in block.values.shape
    upright = block.transposed() if len(block.values) == 1 else block
    turned = upright.transposed()
    for quantity in QUANTITIES:
        if quantity.family == "series":
            if is_vector:
                yield from _laid(turned, quantity, quantity.of(setting)[None], setting, False)
        elif block.values.size > 1:
            figures = quantity.of(setting)
            yield from _laid(upright, quantity, figures, setting, False)
            yield from _laid(turned, quantity, figures, setting, True)
    if block.digits >= CONVINCING_DIGITS:
        yield from _misread(upright, setting)


def _laid(
    block: Block, quantity: Quantity, figures: Matrix, setting: Setting, across: bool
) -> Iterator[Match]:
    height, width = block.values.shape
    if height > len(figures) or width > setting.fit.width:
        return
    # A component of no variance may point anywhere.
    width = min(width, figures.shape[1])
    # Rows that bear the names of variables may come in any order.
    named = places_of(block.labels, setting.fit.features) if quantity.family == "variables" else None
    rows = np.array(named or range(height))
    block, figures = Block(block.values[:, :width], block.units[:, :width]), figures[rows]
    orders: list[Indices] = [np.arange(width)]
    if block.digits >= CONVINCING_DIGITS:
        orders.append(_nearest_columns(block.values, figures[:, : max(width, FIRST_FEW)], quantity.signed))
    for order in orders:
        if len(set(order.tolist())) == width:
            agreement = np.einsum("ij,ij->j", block.values, figures[:, order])
            signs = np.where(quantity.signed & (agreement < 0), -1.0, 1.0)
            yield Match(quantity, block, figures[:, order] * signs, rows, order, signs, across)


def _nearest_columns(values: Matrix, figures: Matrix, signed: bool) -> Indices:
    if len(values) == 1 and not signed:
        # Several go by rank, since rounding can make two small eigenvalues equal.
        ranks = np.argsort(np.argsort(-values[0], kind="stable"))
        return ranks if len(ranks) > 1 else np.asarray(np.abs(figures - values).argmin(axis=1))
    products = values.T @ figures
    distances = np.square(figures).sum(axis=0) - 2 * (np.abs(products) if signed else products)
    return np.asarray(distances.argmin(axis=1))


def _misread(block: Block, setting: Setting) -> Iterator[Match]:
    """Scores made as Z Wᵀ in place of Z W. The signs of W's columns are unknown, and are solved for."""
    fit, (height, width) = setting.fit, block.values.shape
    if not (max(width, 2) <= fit.width == fit.weights.shape[1] <= MOST_MISREAD and height <= len(fit.scaled)):
        return
    scaled = fit.scaled[:height] * fit.stretch(setting.ddof)
    # eigh leaves the smallest component first.
    for weights in (fit.weights, fit.weights[:, ::-1]):
        terms = (scaled[:, None, :] * weights[:width]).reshape(-1, fit.width)
        signs = np.sign(np.linalg.lstsq(terms, block.values.ravel())[0])
        expected = (terms @ signs).reshape(height, width)
        yield Match(MISREAD_SCORES, block, expected, np.arange(height), np.arange(width), np.ones(width))
