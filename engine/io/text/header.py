"""Finding, among the first records, the one that names the columns and the first that holds data."""

import re
from dataclasses import dataclass
from itertools import pairwise

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.cells import is_missing, to_number
from engine.io.options import NO_HEADER
from engine.io.text.appendix import earlier_table
from engine.io.text.head_sample import Glimpse, Line
from engine.io.text.units import UNIT

_CORNER = re.compile(
    r"(?:.*[ _.])?(?:id|name|label|sample|country|region|date|gene|class|group|species|이름|지역|구분)s?",
    re.IGNORECASE,
)
_LABELS = re.compile(r"(?:name|label|sample|site|city|country|student|item|이름|지역)s?", re.IGNORECASE)


def heads_labels(name: str) -> bool:
    """Tell whether a column of this name is sure to hold words."""
    return _LABELS.fullmatch(name.strip()) is not None


@dataclass(frozen=True)
class Top:
    header: Line | None
    # None if nothing follows the header.
    first_data: Line | None
    # Whether the names are numbers, which makes the header a judgement worth telling the user about.
    numeric_names: bool = False


def find_top(glimpse: Glimpse) -> Top:
    lines = [line for line in glimpse.lines if line.record.filled]
    if top := _below_settings(glimpse, lines):
        return top
    first = _first_row_of_numbers(glimpse, lines)
    if first is None:
        names = next((line for line in lines if line.is_full), lines[0])
        return Top(names, _first_data_below(glimpse, names))
    above = lines[: lines.index(first)]
    header = _best_names(glimpse, above)
    names_most_columns = header is not None and _distinct_words(glimpse, header) > 0.6 * glimpse.width
    if not names_most_columns and _are_numeric_names(glimpse, first):
        return Top(first, _first_data_below(glimpse, first), numeric_names=not first.words)
    if header:
        return Top(header, _first_data_below(glimpse, header))
    while above and _is_row_with_gaps(glimpse, above[-1], first):
        first = above.pop()
    return Top(None, first)


def chosen_top(glimpse: Glimpse, header_line: int) -> Top:
    if header_line == NO_HEADER:
        guessed = find_top(glimpse)
        return Top(None, guessed.header or guessed.first_data)
    for line in glimpse.lines:
        if line.record.start < header_line <= line.record.end:
            if not line.record.filled:
                raise InputError(
                    Text("Line {line:,} is blank, so it cannot be the header.", line=header_line)
                )
            return Top(line, _first_data_below(glimpse, line))
    raise InputError(Text("The file has no line {line:,} to take the header from.", line=header_line))


def _below_settings(glimpse: Glimpse, lines: list[Line]) -> Top | None:
    """Above rows that start with a number, an instrument lists its settings: some words, some numbers."""
    first = next((line for line in lines if line.is_data and line.values[0] is not None), None)
    if first is None or 0 not in glimpse.numeric:
        return None
    above = lines[: lines.index(first)]
    if glimpse.width > 2 and earlier_table([line.record for line in above[:3]]):
        return None
    valued = [place for place, line in enumerate(above) if line.numbers]
    worded = [place for place, line in enumerate(above) if line.is_names and line.record.filled > 1]
    if len(valued) < 2 or len(worded) < 3 or valued[0] > worded[-1] or not above[-1].is_names:
        return None
    if above[-1].record.filled == 1 and len(worded) + len(valued) > 0.7 * len(above):
        # A mark such as XYDATA, unless it heads the first block under a header.
        return None if valued[-1] < worded[-1] == len(above) - 2 and glimpse.width > 2 else Top(None, first)
    header = _best_names(glimpse, above[valued[-1] + 1 :])
    return Top(header, _first_data_below(glimpse, header)) if header else None


def _first_row_of_numbers(glimpse: Glimpse, lines: list[Line]) -> Line | None:
    """In a narrow table "Samples,150" looks like data. A row of names further down gives it away."""
    data = [line for line in lines if line.is_data]
    if not data:
        return None
    if len(data) > 1 and _are_periods(data[0]):
        following = lines[lines.index(data[0]) + 1]
        repeats = len(set(data[0].values)) < len(data[0].values)
        if _names_every_column(glimpse, following) and (repeats or not is_units(following)):
            return data[1]
    for index in range(lines.index(data[0]) + 1, len(lines)):
        line = lines[index]
        if _names_every_column(glimpse, line) and (below := glimpse.data_below(line)):
            if not glimpse.resembles_data(line) and _are_details(glimpse, lines[:index], line):
                return below[0]
            break
    return data[0]


def _are_periods(line: Line) -> bool:
    """Tell whether a line holds only years, or months such as 2024.01, as one tier of a header may."""
    return len(line.numbers) > 1 and not line.words and all(1900 <= n < 2100 for n in line.numbers)


def _names_every_column(glimpse: Glimpse, line: Line) -> bool:
    return len(line.words) == len(glimpse.numeric) and line.record.extent >= glimpse.width


def _are_details(glimpse: Glimpse, lines: list[Line], names: Line) -> bool:
    """Tell whether the lines above a row of names are pairs of a key and a value, and not a table."""
    if any(line.record.cells == names.record.cells for line in lines):
        return False
    pairs = [line for line in lines if line.is_data]
    if glimpse.width > 2:
        has_header = any(_names_every_column(glimpse, line) for line in lines)
        return not has_header and all(line.record.extent < glimpse.width or line.words for line in pairs)
    stands_apart = lines[-1].record.end < names.record.start
    if stands_apart and len(pairs) <= len(glimpse.data_below(names)):
        return True
    return all(line.words or line.record.cell(0).endswith((":", "=")) for line in pairs)


def _best_names(glimpse: Glimpse, above: list[Line]) -> Line | None:
    """A units or group row repeats itself, or leaves cells blank; names do not."""
    candidates = [
        line
        for line in above
        if line.is_names and (line.is_full or _names_every_column(glimpse, line)) and not _is_rule(line)
    ]
    # A first row with words for numbers is no header, provided that something else can be.
    candidates[1:] = [line for line in candidates[1:] if not glimpse.resembles_data(line)]

    def merit(line: Line) -> tuple[bool, bool, int, int, int]:
        fits = line.record.extent <= max(len(other.record.cells) for other in glimpse.data_below(line))
        earlier = candidates[: candidates.index(line)]
        has_units = is_units(line) and any(other.record.extent >= line.record.extent for other in earlier)
        # Among equals, a title stands apart or is narrow; otherwise names come before what describes them.
        gaps_above = sum(a.record.end < b.record.start for a, b in pairwise(above[: above.index(line) + 1]))
        order = line.record.start if glimpse.width <= 3 else -line.record.start
        # GEO's details of the samples are as wide as the table, and start with "!".
        is_prose = (not fits or line.record.cell(0).startswith("!")) and line is not candidates[-1]
        return not is_prose, not has_units, _distinct_words(glimpse, line), gaps_above, order

    return max(candidates, key=merit, default=None)


def _distinct_words(glimpse: Glimpse, line: Line) -> int:
    return min(len(set(line.record.cells) - {""}), glimpse.width) - len(line.numbers)


def is_units(line: Line) -> bool:
    return 2 * sum(UNIT.fullmatch(word) is not None for word in line.words) > len(line.words)


def _is_rule(line: Line) -> bool:
    cells = line.record.cells
    return all(not cell.strip("-=:+_ ") for cell in cells) and any("---" in c or "==" in c for c in cells)


def _are_numeric_names(glimpse: Glimpse, line: Line) -> bool:
    """Years, wavelengths and 0, 1, 2... run in order, and are unlike the values below them."""
    names, below = line.numbers, [other.numbers for other in glimpse.data_below(line)[:8]]
    if not below or len(set(names)) < len(names):
        return False
    strangeness, in_order = glimpse.strangeness(line), _in_order(names)
    values = [value for row in below for value in row]
    whole_above_fractions = _are_whole(names) and 2 * sum(map(float.is_integer, values)) < len(values)
    alone_in_order = in_order and not any(map(_in_order, below))
    if line.words or _has_corner(glimpse, line):
        is_series = (alone_in_order and len(names) > 3) or (_evenly_spaced(names) and not line.words)
        return strangeness >= 0.5 or whole_above_fractions or is_series
    if len(names) < 2 or not in_order:
        return False
    if _are_whole(names) and all(1800 <= name <= 2200 for name in names):
        return strangeness >= 0.8 or (_evenly_spaced(names) and not any(map(_evenly_spaced, below)))
    if len(names) < 3:
        return names == [0, 1] and whole_above_fractions and len(below) >= 4
    if _evenly_spaced(names) and whole_above_fractions and (names[0] in (0, 1) or len(names) > 3):
        return True
    return (alone_in_order and len(names) >= 8) or (
        strangeness >= 0.8 and (len(below) >= 4 or names[0] >= 100)
    )


def _has_corner(glimpse: Glimpse, line: Line) -> bool:
    """Tell whether a column of labels is headed by a blank, or by a word such as "sample"."""
    below = glimpse.data_below(line)[:8]
    firsts = [other.record.cell(0) for other in below]
    if not line.record.cell(0) and all(firsts) and _are_whole([to_number(cell) or 0.0 for cell in firsts]):
        return True
    named = any(_CORNER.fullmatch(line.record.cell(column)) for column in glimpse.textual)
    return named and not glimpse.resembles_data(line)


def _in_order(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _evenly_spaced(values: list[float]) -> bool:
    return len(values) > 2 and len({round(b - a, 6) for a, b in pairwise(values)}) == 1


def _are_whole(values: list[float]) -> bool:
    return all(map(float.is_integer, values))


def _is_row_with_gaps(glimpse: Glimpse, line: Line, first: Line) -> bool:
    """Without a header, a sparse line just above the first full row is data too, unless it is a title."""
    if len(line.record.cells) != len(first.record.cells):
        return False
    says_missing = any(cell.strip() and is_missing(cell) for cell in line.record.cells)
    if says_missing or glimpse.resembles_data(line):
        return not _is_rule(line)
    return bool(line.numbers) and not line.words and line.record.end == first.record.start


def _first_data_below(glimpse: Glimpse, header: Line) -> Line | None:
    """Step over blank rows, and over units or group rows: words where the columns below hold numbers."""
    place = glimpse.lines.index(header)
    has_repeats = len(set(header.words)) < len(header.words)
    has_tiers = has_repeats and place > 0 and glimpse.lines[place - 1].is_names
    for line in glimpse.lines[place + 1 :]:
        is_next = line.record.start == header.record.end
        if not line.record.filled or _is_rule(line) or (is_next and _has_no_units(line)):
            continue
        describes = line.is_names and (not line.numbers or is_units(line))
        if describes and not glimpse.resembles_data(line) and not _is_unmeasured(line):
            has_tiers = has_tiers or not is_units(line)
        elif has_repeats and _are_periods(line) and glimpse.strangeness(line) == 1:
            has_repeats, has_tiers = False, True
        elif _names_index(glimpse, header, line, has_tiers):
            has_tiers = False
        else:
            return line
    return None


def _has_no_units(line: Line) -> bool:
    return line.record.filled > 1 and {cell.strip() for cell in line.record.cells} <= {"", "-", "–"}


def _is_unmeasured(line: Line) -> bool:
    """A line such as "Blank,NA,NA" is a row, even where the other rows have numbers for names."""
    return (
        line.words == [line.record.cell(0)]
        and line.record.filled > 2
        and not is_units(line)
        and all(map(is_missing, line.record.cells[1:]))
    )


def _names_index(glimpse: Glimpse, header: Line, line: Line, has_tiers: bool) -> bool:
    """pandas names its index on a line of its own: when it prints, and below a header of several lines."""
    is_printed = len(line.record.cells) == 1 and len(header.record.cells) == glimpse.width - 1
    is_printed = is_printed and line.record.start == header.record.end
    has_no_values = not any(map(line.record.cell, glimpse.numeric))
    return has_no_values and (has_tiers or is_printed) and not glimpse.resembles_data(line)
