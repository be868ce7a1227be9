"""Finding, among the first records, the one that names the columns and the first that holds data."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.cells import is_missing, to_number
from engine.io.cells.units import UNIT
from engine.io.layout.footer import earlier_table
from engine.io.layout.head_sample import HeadSample, SampledLine, is_period
from engine.io.options import NO_HEADER

_CORNER = re.compile(
    r"(?:.*[ _.])?(?:id|(?:row)?name|label|sample|subject|patient|participant|country|region|state|city|site"
    r"|station|date|year|time|gene|class|group|species|item|product|이름|지역|구분|국가|시료)s?",
    re.IGNORECASE,
)
# So many rows show what the data look like.
_COMPARED_ROWS = 8
# A header names at least this share of the columns; and this share of a preamble are keys and values.
_NAMED_SHARE, _SETTINGS_SHARE = 0.6, 0.7
# So many numbers are not in order by chance.
_LONG_SERIES = 8
# The share of a line's numbers that must lie outside their columns: beside a corner cell, and without one.
_OUTLYING_WITH_CORNER, _OUTLYING_ALONE = 0.5, 0.8


@dataclass(frozen=True)
class HeaderLines:
    """The line that names the columns, and the first line of data."""

    header: SampledLine | None
    # None if nothing follows the header.
    first_data: SampledLine | None
    # Whether the names are numbers, which makes the header a judgement worth telling the user about.
    numeric_names: bool = False


def find_header(head: HeadSample) -> HeaderLines:
    lines = [line for line in head.lines if line.record.filled]
    if found := _below_settings(head, lines):
        return found
    first = _first_row_of_numbers(head, lines)
    if first is None:
        names = next((line for line in lines if line.is_full), lines[0])
        return HeaderLines(names, _first_data_below(head, names))
    above = lines[: lines.index(first)]
    header = _best_names(head, above)
    names_most_columns = header is not None and _distinct_words(head, header) > _NAMED_SHARE * head.width
    if not names_most_columns and _are_numeric_names(head, first):
        return HeaderLines(first, _first_data_below(head, first), numeric_names=len(first.words) < 2)
    if header:
        return HeaderLines(header, _first_data_below(head, header))
    while above and _is_row_with_gaps(head, above[-1], first):
        first = above.pop()
    return HeaderLines(None, first)


def chosen_header(head: HeadSample, header_line: int) -> HeaderLines:
    if header_line == NO_HEADER:
        guessed = find_header(head)
        return HeaderLines(None, guessed.header or guessed.first_data)
    for line in head.lines:
        if line.record.start < header_line <= line.record.end:
            if not line.record.filled:
                raise InputError(
                    Text("Line {line:,} is blank, so it cannot be the header.", line=header_line)
                )
            return HeaderLines(line, _first_data_below(head, line))
    raise InputError(Text("The file has no line {line:,} to take the header from.", line=header_line))


def _below_settings(head: HeadSample, lines: list[SampledLine]) -> HeaderLines | None:
    """Above rows that start with a number, an instrument lists its settings: some words, some numbers."""
    first = next((line for line in lines if line.is_data and line.values[0] is not None), None)
    if first is None or 0 not in head.numeric:
        return None
    above = lines[: lines.index(first)]
    if head.width > 2 and earlier_table([line.record for line in above[:3]]):
        return None
    valued = [place for place, line in enumerate(above) if line.numbers]
    worded = [place for place, line in enumerate(above) if line.is_names and line.record.filled > 1]
    if len(valued) < 2 or len(worded) < 3 or valued[0] > worded[-1] or not above[-1].is_names:
        return None
    if above[-1].record.filled == 1 and len(worded) + len(valued) > _SETTINGS_SHARE * len(above):
        # A mark such as XYDATA, unless it heads the first block under a header.
        return (
            None if valued[-1] < worded[-1] == len(above) - 2 and head.width > 2 else HeaderLines(None, first)
        )
    header = _best_names(head, above[valued[-1] + 1 :])
    return HeaderLines(header, _first_data_below(head, header)) if header else None


def _first_row_of_numbers(head: HeadSample, lines: list[SampledLine]) -> SampledLine | None:
    """In a narrow table "Samples,150" looks like data. A row of names further down gives it away."""
    data = [line for line in lines if line.is_data]
    if not data:
        return None
    if len(data) > 1 and _are_periods(data[0]):
        following = lines[lines.index(data[0]) + 1]
        repeats = len(set(data[0].values)) < len(data[0].values)
        if _names_every_column(head, following) and (repeats or not is_units(following)):
            return data[1]
    for index in range(lines.index(data[0]) + 1, len(lines)):
        line = lines[index]
        if _names_every_column(head, line) and (below := head.data_below(line)):
            if not head.resembles_data(line) and _are_details(head, lines[:index], line):
                return below[0]
            break
    return data[0]


def _are_periods(line: SampledLine) -> bool:
    """Tell whether a line holds only years, or months such as 2024.01, as one tier of a header may."""
    return len(line.numbers) > 1 and not line.words and all(map(is_period, line.numbers))


def _names_every_column(head: HeadSample, line: SampledLine) -> bool:
    return len(line.words) == len(head.numeric) and line.record.extent >= head.width


def _are_details(head: HeadSample, lines: list[SampledLine], names: SampledLine) -> bool:
    """Tell whether the lines above a row of names are pairs of a key and a value, and not a table."""
    if any(line.record.cells == names.record.cells for line in lines):
        return False
    pairs = [line for line in lines if line.is_data]
    if head.width > 2:
        has_header = any(_names_every_column(head, line) for line in lines)
        return not has_header and all(line.record.extent < head.width or line.words for line in pairs)
    stands_apart = lines[-1].record.end < names.record.start
    if stands_apart and len(pairs) <= len(head.data_below(names)):
        return True
    return all(line.words or line.record.cell(0).endswith((":", "=")) for line in pairs)


def _best_names(head: HeadSample, above: list[SampledLine]) -> SampledLine | None:
    """A units or group row repeats itself, or leaves cells blank; names do not."""
    candidates = [
        line
        for line in above
        if line.is_names and (line.is_full or _names_every_column(head, line)) and not _is_rule(line)
    ]
    # A first row with words for numbers is no header, provided that something else can be.
    candidates[1:] = [line for line in candidates[1:] if not head.resembles_data(line)]

    def merit(line: SampledLine) -> tuple[bool, bool, int, int, int]:
        fits = line.record.extent <= max(len(other.record.cells) for other in head.data_below(line))
        earlier = candidates[: candidates.index(line)]
        has_units = is_units(line) and any(other.record.extent >= line.record.extent for other in earlier)
        # Among equals, a title stands apart or is narrow; otherwise names come before what describes them.
        gaps_above = sum(a.record.end < b.record.start for a, b in pairwise(above[: above.index(line) + 1]))
        order = line.record.start if head.width <= 3 else -line.record.start
        # GEO's details of the samples are as wide as the table, and start with "!".
        is_prose = (not fits or line.record.cell(0).startswith("!")) and line is not candidates[-1]
        return not is_prose, not has_units, _distinct_words(head, line), gaps_above, order

    return max(candidates, key=merit, default=None)


def _distinct_words(head: HeadSample, line: SampledLine) -> int:
    return min(len(set(line.record.cells) - {""}), head.width) - len(line.numbers)


def is_units(line: SampledLine) -> bool:
    return 2 * sum(UNIT.fullmatch(word) is not None for word in line.words) > len(line.words)


def _is_rule(line: SampledLine) -> bool:
    cells = line.record.cells
    return all(not cell.strip("-=:+_ ") for cell in cells) and any("---" in c or "==" in c for c in cells)


def _are_numeric_names(head: HeadSample, line: SampledLine) -> bool:
    """Years, wavelengths and 0, 1, 2... run in order, and are unlike the values below them."""
    rows = head.data_below(line)[:_COMPARED_ROWS]
    names, below = line.numbers, [other.numbers for other in rows]
    if not below or len(set(names)) < len(names):
        return False
    outlying_share, in_order = head.outlying_share(line), len(names) > 1 and _in_order(names)
    values = [value for row in below for value in row]
    whole_above_fractions = _are_whole(names) and 2 * sum(map(float.is_integer, values)) < len(values)
    alone_in_order = in_order and not any(map(_in_order, below))
    alone_even = _evenly_spaced(names) and not any(map(_evenly_spaced, below))
    are_years = in_order and _are_years(names)
    if line.words or _has_corner(head, line, rows):
        is_series = (in_order and len(names) > 2 and _are_whole(names)) or (alone_in_order and len(names) > 3)
        is_unlike = outlying_share >= _OUTLYING_WITH_CORNER or whole_above_fractions
        return is_unlike or is_series or alone_even or are_years
    if not in_order:
        return False
    if are_years:
        return outlying_share >= _OUTLYING_ALONE or alone_even or not any(map(_are_years, below))
    if len(names) < 3:
        return names == [0, 1] and whole_above_fractions and len(below) >= 4
    if _evenly_spaced(names) and whole_above_fractions and (names[0] in (0, 1) or len(names) > 3):
        return True
    # Beside labels, 0, 30, 60, 90 is no chance. Without them it may be the first row of a typed matrix.
    is_designed = _is_designed(names) and not any(map(_is_designed, below))
    if head.textual and is_designed and not head.resembles_data(line):
        return True
    is_outlying = outlying_share >= _OUTLYING_ALONE and (len(below) >= 4 or names[0] >= 100)
    return is_outlying or (alone_in_order and len(names) >= _LONG_SERIES)


def _has_corner(head: HeadSample, line: SampledLine, below: list[SampledLine]) -> bool:
    """Tell whether labels are headed by a blank, a word such as "sample", or any word that is unlike them."""
    firsts = [other.record.cell(0) for other in below]
    if not line.record.cell(0) and all(firsts) and _are_whole([to_number(cell) or 0.0 for cell in firsts]):
        return True
    if head.resembles_data(line):
        return False
    for column in head.textual:
        corner, labels = line.record.cell(column), [other.record.cell(column) for other in below]
        if _CORNER.fullmatch(corner):
            return True
        # Blank above S1 and S2 may be a row, so its numbers must be in order too.
        styles = set(map(_style_of, labels))
        if len(styles) == 1 and _style_of(corner) not in styles and _is_scale(line.numbers):
            return True
    return False


def _style_of(label: str) -> tuple[bool, bool]:
    return label[:1].isupper(), any(map(str.isdigit, label))


def _is_scale(values: list[float]) -> bool:
    """Chance puts three numbers in order once in three tries, so they must be evenly spaced."""
    return _evenly_spaced(values) or (len(values) > 3 and values == sorted(values))


def _is_designed(values: list[float]) -> bool:
    """Tell whether numbers are chosen times or doses: 0, 15, 60 or 1, 2, 4, 8 or 0, 1, 2, 6, 24."""
    if len(values) < 3 or not _in_order(values):
        return False
    steps = [math.log(value) for value in values if value > 0]
    if len(values) > 3 and (_evenly_spaced(values) or _evenly_spaced(steps)):
        return True
    are_round = all(value % 5 == 0 for value in values)
    return are_round or (values[0] == 0 and len(values) > 4)


def _are_years(values: list[float]) -> bool:
    return _are_whole(values) and all(1800 <= value <= 2200 for value in values)


def _in_order(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))


def _evenly_spaced(values: list[float]) -> bool:
    return len(values) > 2 and len({round(b - a, 6) for a, b in pairwise(values)}) == 1


def _are_whole(values: list[float]) -> bool:
    return all(map(float.is_integer, values))


def _is_row_with_gaps(head: HeadSample, line: SampledLine, first: SampledLine) -> bool:
    """Without a header, a sparse line just above the first full row is data too, unless it is a title."""
    if len(line.record.cells) != len(first.record.cells):
        return False
    says_missing = any(cell.strip() and is_missing(cell) for cell in line.record.cells)
    if says_missing or head.resembles_data(line):
        return not _is_rule(line)
    return bool(line.numbers) and not line.words and line.record.end == first.record.start


def _first_data_below(head: HeadSample, header: SampledLine) -> SampledLine | None:
    """Step over blank rows, and over units or group rows: words where the columns below hold numbers."""
    place = head.lines.index(header)
    has_repeats = len(set(header.words)) < len(header.words)
    has_tiers = has_repeats and place > 0 and head.lines[place - 1].is_names
    for line in head.lines[place + 1 :]:
        is_next = line.record.start == header.record.end
        if not line.record.filled or _is_rule(line) or (is_next and _has_no_units(line)):
            continue
        describes = line.is_names and (not line.numbers or is_units(line))
        if describes and not head.resembles_data(line) and not _is_unmeasured(line):
            has_tiers = has_tiers or not is_units(line)
        elif has_repeats and _are_periods(line) and head.outlying_share(line) == 1:
            has_repeats, has_tiers = False, True
        elif _names_index(head, header, line, has_tiers):
            has_tiers = False
        else:
            return line
    return None


def _has_no_units(line: SampledLine) -> bool:
    return line.record.filled > 1 and {cell.strip() for cell in line.record.cells} <= {"", "-", "–"}


def _is_unmeasured(line: SampledLine) -> bool:
    """A line such as "Blank,NA,NA" is a row, even where the other rows have numbers for names."""
    return (
        line.words == [line.record.cell(0)]
        and line.record.filled > 2
        and not is_units(line)
        and all(map(is_missing, line.record.cells[1:]))
    )


def _names_index(head: HeadSample, header: SampledLine, line: SampledLine, has_tiers: bool) -> bool:
    """pandas names its index on a line of its own: when it prints, and below a header of several lines."""
    is_printed = len(line.record.cells) == 1 and len(header.record.cells) == head.width - 1
    is_printed = is_printed and line.record.start == header.record.end
    has_no_values = not any(map(line.record.cell, head.numeric))
    return has_no_values and (has_tiers or is_printed) and not head.resembles_data(line)
