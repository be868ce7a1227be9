"""The first records of a file, seen as numbers and words."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from engine.io.cells import is_missing, pattern_of, to_number
from engine.io.cells.censored import is_censored
from engine.io.cells.units import unit_of
from engine.io.source import RawRow, commonest

# Enough of a wide table's columns to judge a row by.
_LEADING_COLUMNS, _SPREAD_COLUMNS = 12, 24


@dataclass(frozen=True, eq=False)
class SampledLine:
    """A record, and what it has in the columns that mostly hold numbers."""

    record: RawRow
    values: list[float | None]
    words: list[str]
    # Titles and export details fill fewer cells than a row of the table.
    is_full: bool

    @cached_property
    def numbers(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def is_names(self) -> bool:
        return len(self.words) > len(self.numbers)

    @property
    def is_data(self) -> bool:
        return self.is_full and len(self.numbers) >= max(len(self.words), 1)


class HeadSample:
    """The first records and their numeric columns, against which headers and footers are judged."""

    def __init__(self, records: list[RawRow], missing_codes: Collection[str] = (), after: int = 0) -> None:
        """At least one record must have something in it. The table is known to lie `after` so many lines."""
        self._missing_codes = missing_codes
        filled = [record for record in records if record.filled]
        filled = [record for record in filled if record.start >= after] or filled
        filled = _between_settings(filled) or _below_narrow_lines(filled)
        self.typical_fill = _typical_fill(filled)
        body = [record for record in filled if 2 * record.filled > self.typical_fill]
        body = body[len(body) // 3 :][-60:]
        self.width = commonest(record.extent for record in body)
        reach = max(record.extent for record in body)
        judged = sorted(
            {*range(min(reach, _LEADING_COLUMNS)), *range(0, reach, reach // _SPREAD_COLUMNS + 1)}
        )
        kinds = {column: self._holds_numbers(column, body) for column in judged}
        self.numeric = [column for column in judged if kinds[column]]
        self.textual = [column for column in judged if kinds[column] is False]
        self.lines = [self.line_of(record) for record in records]
        self._read_periods_as_names()

    def _read_periods_as_names(self) -> None:
        """Years that each head several columns, above a line of words, are the top of a header."""
        place = next((place for place, line in enumerate(self.lines[:-1]) if line.numbers), None)
        if place is None:
            return
        line, below = self.lines[place : place + 2]
        is_above_names = (
            below.is_names and not below.numbers and below.record.cell(0) in ("", line.record.cell(0))
        )
        spans_columns = len(set(line.numbers)) < len(line.numbers) or None in line.values
        if is_above_names and spans_columns and all(map(is_period, line.numbers)):
            words = [cell for column in self.numeric if (cell := line.record.cell(column))]
            self.lines[place] = replace(line, values=[None] * len(line.values), words=words)

    def _is_missing(self, cell: str) -> bool:
        return is_missing(cell) or cell in self._missing_codes

    def _holds_numbers(self, column: int, body: list[RawRow]) -> bool | None:
        """Return None for a column with nothing in it."""
        cells = [cell for record in body if not self._is_missing(cell := record.cell(column))]
        return 2 * sum(to_number(cell) is not None for cell in cells) >= len(cells) if cells else None

    def line_of(self, record: RawRow) -> SampledLine:
        cells = [record.cell(column) for column in self.numeric]
        values = [to_number(cell) for cell in cells]
        pairs = zip(cells, values, strict=True)
        words = [cell for cell, value in pairs if value is None and not self._is_missing(cell)]
        is_full = 2 * record.filled > self.typical_fill and (record.filled > 1 or self.width < 2)
        return SampledLine(record, values, words, is_full)

    def data_below(self, line: SampledLine) -> list[SampledLine]:
        below = self._rows_unlike(line)
        return [other for other in below if other.record.start > line.record.start]

    def _rows_unlike(self, line: SampledLine) -> list[SampledLine]:
        """A header of years that comes again must not pass for a row like itself."""
        return [other for other in self.lines if other.is_data and other.record.cells != line.record.cells]

    def outlying_share(self, line: SampledLine) -> float:
        """Return the share of a line's numbers that lie well outside the range of the column below them."""
        verdicts, below = [], self.data_below(line)
        for slot, value in enumerate(line.values):
            column = [known for other in below if (known := other.values[slot]) is not None]
            if value is not None and column:
                low, high = min(column), max(column)
                margin = (high - low or abs(high)) * (1 if len(column) < 8 else 0.25)
                verdicts.append(not low - margin <= value <= high + margin)
        return sum(verdicts) / max(len(verdicts), 1)

    def resembles_data(self, line: SampledLine) -> bool:
        """Tell whether a line with few numbers or none is a row like the others: S1 above S2, or <0.1."""
        others = self._rows_unlike(line)
        strays = {word for other in others[1:] for word in other.words}
        if line.words and all(
            word in strays or is_censored(word) or word.startswith("~") for word in line.words
        ):
            return True
        # "170 cm, 60 kg" are values, but "1h, 2h, 3h" are names.
        units = list(map(unit_of, line.words))
        if units and all(units) and len(set(units)) == len(units):
            return True
        for column in self.textual:
            if not is_missing(cell := line.record.cell(column)):
                pattern = pattern_of(cell)
                if any(pattern_of(other.record.cell(column)) == pattern for other in others):
                    return True
        return False


def is_period(number: float) -> bool:
    """Tell whether it may be a year, or a month such as 2024.01."""
    return 1900 <= number < 2100


def _between_settings(records: list[RawRow]) -> list[RawRow]:
    """Return the one unbroken run of lines that start with a number, if there are others below it too."""
    if not records[-1].cell(0) or to_number(records[-1].cell(0)) is not None:
        return []
    places = [place for place, record in enumerate(records) if to_number(record.cell(0)) is not None]
    run = records[places[0] : places[-1] + 1] if places else []
    is_apart = len(run) == len(places) > 4 and records[places[-1] + 1].start > run[-1].end
    return run if is_apart and all(record.filled > 1 for record in run) else []


def _below_narrow_lines(records: list[RawRow]) -> list[RawRow]:
    """Export details may outnumber the rows. The table starts where the lines get wider, and stay so."""
    extents, start, widest = [record.extent for record in records], 0, 0
    for index, extent in enumerate(extents[:-2]):
        if extent > widest and sum(later > widest for later in extents[index:]) > 0.7 * len(extents[index:]):
            start = index
        widest = max(widest, extent)
    return records[start:]


def _typical_fill(records: list[RawRow]) -> int:
    """Return how many cells a row of the table fills: the median over its numbers, not over the lines."""
    records = sorted(records[:: len(records) // 60 + 1], key=lambda record: record.filled)
    # One row with stray separators must not set the standard for the others.
    alike = [
        record for record in records[:-1] if sum(to_number(c) is not None for c in record.cells[:16]) > 1
    ]
    if len(alike) > 1 and records[-1].filled > records[-2].filled:
        records.pop()
    weights = [
        0.01 + sum(to_number(cell) is not None for cell in record.cells[:: len(record.cells) // 16 + 1]) ** 2
        for record in records
    ]
    half = sum(weights) / 2
    return next(r.filled for r, reached in zip(records, accumulate(weights), strict=True) if reached >= half)
