"""Finding, among the first records, the one that names the columns and the first that holds data."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from engine.tables.cells import is_missing, to_number
from engine.tables.records import Record, usual

# Enough of a wide table's columns to judge a row by.
_JUDGED_COLUMNS = 60
_UNIT = re.compile(r"[(\[].*[)\]]|.*[%°/µ²³].*|-+|[kcmnµ]?[mglsWVAJN]|.*-[123]|deg\w*|[hkM]?Pa|pp[mb]|min|h")


@dataclass(frozen=True)
class Top:
    """Indices into the records."""

    header: int | None
    first_data: int
    # Whether the names are numbers, which makes the header a judgement worth telling the user about.
    numeric_names: bool = False


class Grid:
    """The first records as numbers and words, in the columns that mostly hold numbers."""

    def __init__(self, rows: list[Record]) -> None:
        self.rows = rows
        filled = [row for row in rows if row.filled]
        body = filled[-max(len(filled) * 2 // 3, 1) :]
        self.width = usual(row.extent for row in body)
        self.typical_fill = median(row.filled for row in body)
        step = max(self.width // _JUDGED_COLUMNS, 1)
        judged = sorted({*range(min(self.width, 12)), *range(0, self.width, step)})
        self.values = [[to_number(_cell(row, column)) for column in judged] for row in rows]
        words = [[not is_missing(_cell(row, column)) for column in judged] for row in rows]
        lower = [index for index, row in enumerate(rows) if row.start >= body[0].start]
        numeric = [
            slot
            for slot in range(len(judged))
            if 2 * sum(self.values[index][slot] is not None for index in lower)
            >= max(sum(words[index][slot] for index in lower), 1)
        ]
        self.numeric = [judged[slot] for slot in numeric]
        self.values = [[values[slot] for slot in numeric] for values in self.values]
        self.numbers = [sum(value is not None for value in values) for values in self.values]
        self.words = [
            sum(flags[slot] for slot in numeric) - count
            for flags, count in zip(words, self.numbers, strict=True)
        ]

    def is_full(self, index: int) -> bool:
        """Titles and export details fill fewer cells than a row of the table."""
        row = self.rows[index]
        return row.filled > self.typical_fill / 2 and (row.filled > 1 or self.width <= 2)

    def is_names(self, index: int) -> bool:
        return self.words[index] > self.numbers[index]

    def is_data(self, index: int) -> bool:
        return self.is_full(index) and self.numbers[index] >= max(self.words[index], 1)

    def strangeness(self, index: int) -> float:
        """Return the share of a row's numbers that lie well outside the range of the column below them."""
        verdicts = []
        for slot, value in enumerate(self.values[index]):
            below = [known for values in self.values[index + 1 :] if (known := values[slot]) is not None]
            if value is not None and below:
                low, high = min(below), max(below)
                margin = (high - low or abs(high)) * (1 if len(below) < 8 else 0.25)
                verdicts.append(not low - margin <= value <= high + margin)
        return sum(verdicts) / max(len(verdicts), 1)

    def is_numeric_names(self, index: int) -> bool:
        """Years, wavelengths and 0, 1, 2... run in order, and are unlike the values below them."""
        names = [value for value in self.values[index] if value is not None]
        below = [[v for v in values if v is not None] for values in self.values[index + 1 : index + 9]]
        if not names or len(set(names)) < len(names) or not below:
            return False
        if self.words[index]:
            return (
                self.strangeness(index) >= 0.5
                or (len(names) > 3 and _in_order(names))
                or _whole(names, below)
            )
        if len(names) < 2:
            return False
        if _in_order(names) and self.strangeness(index) >= 0.8:
            return len(names) > 2 or all(1800 <= name <= 2200 for name in names)
        if len(names) > 2 and _in_order(names) and not any(map(_in_order, below)) and len(names) >= 8:
            return True
        row = self.rows[index]
        blank_corner = not row.cells[0] and all(_cell(other, 0) for other in self.rows[index + 1 : index + 9])
        return _whole(names, below) and (blank_corner or _counts_up(row.cells[: row.extent], names))


def _cell(row: Record, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _in_order(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _whole(names: list[float], below: list[list[float]]) -> bool:
    """Whole numbers above columns of fractions."""
    values = [value for row in below for value in row]
    return all(map(float.is_integer, names)) and 2 * sum(map(float.is_integer, values)) < len(values)


def _counts_up(cells: list[str], names: list[float]) -> bool:
    """The names are 0, 1, 2... or 1, 2, 3..., as a program gives them."""
    digits = [int(cell) for cell in cells if cell.isascii() and cell.isdigit()]
    return names[0] in (0, 1) and len(digits) > 2 and all(b == a + 1 for a, b in pairwise(digits))


def _is_units(row: Record) -> bool:
    cells = [cell.strip() for cell in row.cells[:_JUDGED_COLUMNS] if cell.strip()]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in cells) > len(cells)


def find_top(grid: Grid) -> Top:
    rows = grid.rows
    filled = [index for index, row in enumerate(rows) if row.filled]
    data = [index for index in filled if grid.is_data(index)]
    if not data:
        return Top(filled[0], filled[0] + 1)
    first = data[0]
    # In a narrow table "Samples,150" looks like data. A row of names further down gives it away.
    for index in filled[:40]:
        names_only = grid.words[index] == len(grid.numeric) and rows[index].extent >= grid.width
        if index > first and names_only and sum(d > index for d in data) >= sum(d < index for d in data):
            above = [i for i in filled if i < first and grid.is_names(i) and grid.is_full(i)]
            distinct = any(rows[i].cells == rows[index].cells for i in above)
            if not distinct and (not above or (index - 1 not in filled and len(grid.numeric) < 3)):
                first = next(d for d in data if d > index)
            break

    def merit(index: int) -> tuple[bool, int, int]:
        # A units or group row repeats itself; names do not. Among equals, titles come first.
        row = rows[index]
        units = _is_units(row) and any(i < index and grid.is_full(i) for i in named)
        return not units, min(len(set(row.cells) - {""}), grid.width), index

    named = [index for index in filled if index < first and grid.is_names(index)]
    header = max(named, key=merit, default=None)
    if header is not None and not grid.is_full(header) and grid.words[header] < len(grid.numeric):
        header = None
    complete = header is not None and merit(header)[1] > 0.6 * grid.width
    if not complete and grid.is_numeric_names(first):
        header, first = first, next((index for index in data if index > first), len(rows))
        numeric_names = not grid.words[header]
    else:
        numeric_names = False
    if header is None:
        # Without a header, a sparse row just above the first full one is data too, unless it is a title.
        while (
            first
            and len(rows[first - 1].cells) == len(rows[first].cells)
            and _is_sparse_data(grid, first - 1)
        ):
            first -= 1
        return Top(None, first)
    return Top(header, first_data_below(grid, header, first), numeric_names)


def _is_sparse_data(grid: Grid, index: int) -> bool:
    return grid.numbers[index] > 0 and not grid.words[index] and not grid.strangeness(index)


def first_data_below(grid: Grid, header: int, at_most: int) -> int:
    """Step over blank rows, and over units or group rows: words where the columns below hold numbers."""
    index = header + 1
    while index < at_most:
        row = grid.rows[index]
        ruled = all(set(cell.strip()) <= set("-=:") for cell in row.cells) and any(
            "--" in c for c in row.cells
        )
        if row.filled and not ruled and not (grid.is_names(index) and not grid.numbers[index]):
            break
        index += 1
    return index
