"""Evidence that a column's whole numbers were assigned, as codes and identifiers are, and not measured."""

from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.table import NumberColumn

_JUDGED_ROWS, _MOST_CLASS_CODES = 5000, 30
# The levels of a group repeat: there are at most this many for each row.
LEVELS_PER_ROW = 0.67
# Numbering has gaps where rows were deleted, and restarts; at least this share of it is regular.
REGULAR_SHARE = 0.8
# Short cycles start again more often; and no subject has many times the average number of rows.
CYCLING_SHARE, _MOST_UNEVEN = 0.7, 2.5
# Fewer whole numbers that are used evenly may be a rating, and shorter ones of one length an amount.
FEWEST_NUMBERED, _CODE_DIGITS = 8, 5


class Numbering:
    """What a column's first values show of having been assigned, not measured."""

    def __init__(self, column: NumberColumn) -> None:
        self.column, self.low, self.high = column, column.low, column.high

    @cached_property
    def values(self) -> Vector:
        values = self.column.values
        return (values[~np.isnan(values)] if self.column.missing else values)[:_JUDGED_ROWS]

    @cached_property
    def sizes(self) -> Indices:
        """How many rows have each value."""
        return np.unique(self.values, return_counts=True)[1]

    @property
    def are_whole(self) -> bool:
        return np.array_equal(self.column.values, np.round(self.column.values), equal_nan=True)

    @property
    def are_distinct(self) -> bool:
        return len(self.sizes) == len(self.values)

    @property
    def are_few(self) -> bool:
        return len(self.sizes) <= min(_MOST_CLASS_CODES, LEVELS_PER_ROW * len(self.values))

    @property
    def count_up(self) -> bool:
        """As in 1, 2, 3 or 1, 1, 2, 2, 3, 3, perhaps starting again."""
        steps = np.diff(self.values)
        return len(self.sizes) > 2 and bool(np.mean(steps[steps != 0] == 1) >= REGULAR_SHARE)

    @property
    def count_rows(self) -> bool:
        return self.low in (0, 1) and self.are_distinct and self.count_up

    @property
    def are_arranged(self) -> bool:
        """Tell whether they count up, stand in blocks, or are used equally often, as in a design."""
        in_blocks = REGULAR_SHARE * (np.count_nonzero(np.diff(self.values)) + 1) <= len(self.sizes)
        is_balanced = np.ptp(self.sizes) <= self.sizes.min() // 10
        return self.count_up or bool(np.mean(self.sizes > 1) > 0.5 and (in_blocks or is_balanced))

    @property
    def are_in_cycles(self) -> bool:
        """As in 0, 2, 6, 0, 2, 6: a few values, each mostly followed by the same other one."""
        moves = np.unique(self.values[:-1] + 1j * self.values[1:], return_counts=True)[1]
        usual = np.sort(moves)[-len(self.sizes) :].sum()
        is_spread = self.sizes.max() < len(self.values) / 2 and np.median(self.sizes) > 2
        return bool(is_spread and usual >= CYCLING_SHARE * moves.sum())

    @property
    def are_counted_off(self) -> bool:
        """Tell whether they run from 1 or 101 with few gaps, in any order, none being far commoner."""
        span = min(self.high - self.low + 1, len(self.values) / 2)
        is_dense = len(self.sizes) >= max(REGULAR_SHARE * span, FEWEST_NUMBERED)
        is_dense = is_dense and self.high - self.low < 2 * len(self.column.values)
        return bool(self.low % 100 <= 1 and is_dense and self.sizes.max() <= _MOST_UNEVEN * self.sizes.mean())

    @property
    def are_long_codes(self) -> bool:
        return len(f"{self.low:.0f}") == len(f"{self.high:.0f}") >= _CODE_DIGITS

    @property
    def are_years(self) -> bool:
        return 1800 <= self.low <= self.high <= 2200

    @property
    def are_dates(self) -> bool:
        """As in 20240131."""
        if not 19000101 <= self.low <= self.high <= 21001231:
            return False
        return bool(np.isin(self.values % 100, range(1, 32)).all() and (self.values // 100 % 100 <= 12).all())
