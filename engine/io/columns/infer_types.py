"""Inferring each column's type from the first rows, before the whole table is parsed."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.core.table import unique_names
from engine.io.cells import is_missing, to_number
from engine.io.cells.censored import is_censored
from engine.io.cells.units import changes_meaning, shared_unit
from engine.io.options import ReadOptions
from engine.io.roles import names_an_identifier, names_its_rows
from engine.io.source import Layout

# Most columns are plainly numbers, which this confirms far faster than a look at each cell.
_PLAIN_NUMBERS = re.compile(r"(?: *+-?+[0-9]++(?:[.,][0-9]++)?+(?:[eE][-+]?[0-9]++)?+(?![^ ]))*+ *")
# Clones and wells: 4D5, 9E10.
_GRID_NAME = re.compile(r"[0-9]+[A-Z][0-9]+")


@dataclass(frozen=True)
class ColumnTypes:
    """How each column is to be parsed."""

    # The positions of the columns that hold text, and of those among them whose digits are only a code.
    text: frozenset[int]
    digit_codes: frozenset[int]
    # How the other columns spell "missing".
    missing_words: frozenset[str]
    # By position, the unit that follows the numbers of a column.
    units: Mapping[int, str]
    # Whether a row with only a first cell may be a heading.
    seeks_headings: bool
    # By position, the decimal marks of a column that does not follow the first rows of the table.
    marks: Mapping[int, str] = field(default_factory=dict)


def infer_types(layout: Layout, options: ReadOptions) -> ColumnTypes:
    text, digit_codes, units = set(), set(), {}
    missing_words = {code for code in options.missing_codes if to_number(code) is None}
    names, width = unique_names(layout.names), len(layout.names)
    rows = [row + [""] * (width - len(row)) for row in layout.sample]
    for position, cells in zip(range(width), zip(*rows, strict=False), strict=False):
        if not cells[0].isdigit() and _are_grid_names(cells, position):
            digit_codes.add(position)
        elif not _PLAIN_NUMBERS.fullmatch(" ".join(cells)):
            codes = options.codes_for(names[position])
            counts = Counter(cell for cell in cells if cell.strip() not in codes)
            numbers, words = count_kinds(counts)
            is_amount = words and not names_its_rows(layout.names[position], position)
            unit = shared_unit(list(counts.elements())) if is_amount else None
            if unit and not (options.keep_spellings and changes_meaning(unit)):
                units[position] = unit
            if words > 2 * numbers and position not in units:
                text.add(position)
            else:
                missing_words.update(cell.strip() for cell in counts if is_missing(cell))
        elif cells[0].isdigit() and _is_digit_code(cells, position, layout.names[position]):
            digit_codes.add(position)
    text |= digit_codes
    return ColumnTypes(
        frozenset(text), frozenset(digit_codes), frozenset(missing_words), units, not options.keep_footer
    )


def count_kinds(counts: Mapping[str, int]) -> tuple[int, int]:
    """Count a column's numbers and its words, given how often each cell occurs."""
    numbers = sum(count for cell, count in counts.items() if to_number(cell) is not None)
    # Among numbers, <0.5 is a measurement; without any, it names a class.
    gaps = (count for cell, count in counts.items() if is_missing(cell) or (numbers and is_censored(cell)))
    return numbers, sum(counts.values()) - sum(gaps) - numbers


def _are_grid_names(cells: tuple[str, ...], position: int) -> bool:
    """1E3 and 1E6 alone are doses, unless they stand first, all differ, and start in several ways."""
    if not _GRID_NAME.fullmatch(cells[0]) or not all(map(_GRID_NAME.fullmatch, filter(None, cells))):
        return False
    if not all("E" in cell for cell in cells if cell):
        return True
    return position == 0 and len(set(cells)) == len(cells) and len({cell.split("E")[0] for cell in cells}) > 2


def _is_digit_code(cells: tuple[str, ...], position: int, name: str) -> bool:
    """Identifiers such as 0007 keep their zeros, and long ones the digits that a float would lose."""
    if not all(map(str.isdigit, cells)) or len(set(map(len, cells))) > 1:
        return False
    padded = len(cells[0]) > 1 and any(cell[0] == "0" for cell in cells)
    if padded and names_an_identifier(name):
        return True
    return len(set(cells)) == len(cells) and (len(cells[0]) > 15 or (padded and position == 0))
