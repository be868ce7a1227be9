"""Cutting text into records, and finding the separator that does it best."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from engine.io.cells import is_date, is_missing, to_number
from engine.io.options import SEPARATORS, SPACES
from engine.io.source import RawRow

csv.field_size_limit(1 << 30)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?=[ \t\r\n]|$)|([^ \t\r\n]+)')
WIDE_GAP = re.compile(r"\s*\t\s*| {2,}")
_SPACED_NUMBERS = re.compile(r"(?<!\S)[-+.\d,]*\d +[-+.]?\d")
_GAP = re.compile(r"[ \t;|]+")
_LABELS = re.compile(r"(?:name|label|sample|site|city|country|student|item|이름|지역)s?", re.IGNORECASE)
# A guess needs no more of a line than this, however wide the table.
_SAMPLED_CHARACTERS, _SAMPLED_LINES = 1500, 60


def with_quotes_doubled(text: str, separator: str) -> str:
    r"""Turn the \" of R's write.table into "", but not the end of a cell such as "C:\data\"."""
    if '\\"' not in text:
        return text
    ends = re.escape(" \t" if separator == SPACES else separator) + r"\r\n"
    cell = rf'(?<![^{ends}])"((?:\\"|[^"\n])*)"(?![^{ends}])'
    return re.sub(cell, lambda found: '"{}"'.format(found[1].replace('\\"', '""')), text)


def records(lines: Iterable[str], separator: str) -> Iterator[RawRow]:
    lines = (with_quotes_doubled(line, separator) for line in lines)
    if separator == SPACES:
        for index, line in enumerate(lines):
            words = [bare or quoted.replace('""', '"') for quoted, bare in _WORD.findall(line)]
            yield RawRow(words, index, index + 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for cells in reader:
        yield RawRow(cells if any(map(str.strip, cells)) else [""] * len(cells), start, reader.line_num)
        start = reader.line_num


def with_words_together(row: list[str]) -> list[str]:
    """Undo the cutting of labels at their spaces."""
    runs = groupby(row, lambda word: to_number(word) is not None or is_missing(word))
    return [cell for are_values, run in runs for cell in (run if are_values else [" ".join(run)])]


def is_prose(words: list[str], width: int) -> bool:
    """Tell whether spaces have cut up a heading, among rows of `width` cells (0 if spaces cut nothing)."""
    has_values = any(is_missing(word) or any(map(str.isdigit, word)) for word in words)
    return 1 < len(words) != width > 0 and not has_values


def titles_among(lines: list[str]) -> list[int]:
    """Find lines such as "Lab 3 data", set apart at the top, which spaces would cut into cells."""
    filled = [bool(line.strip()) for line in lines[:12]]
    titles = []
    for place in range(len(filled) - 3):
        numbers = [word.rstrip(",.:").isdigit() for word in lines[place].split()[:40]]
        if 2 * sum(numbers) >= len(numbers) > 0:
            break
        if any(numbers) and filled[place + 1 : place + 4] == [False, True, True]:
            titles.append(place)
    return titles


def guess_separator(lines: list[str]) -> str:
    """Return the separator that cuts the lines most evenly and leaves the most cells readable as numbers."""
    lines = [line for line in lines if line.strip()]
    cut = False
    # Lines can be left out or cut short only if no quoted cell runs from one to the next.
    if not any(line.count('"') % 2 for line in lines):
        # Titles and notes sit at the top, so the lines below them say more.
        lines = lines[-_SAMPLED_LINES:]
        if cut := sum(len(line) > _SAMPLED_CHARACTERS for line in lines) > len(lines) / 2:
            lines = [_start_of(line) for line in lines if len(line) > _SAMPLED_CHARACTERS][-8:]
    scores = {separator: _score(lines, separator, cut) for separator in SEPARATORS}
    if 2 * sum("\t" in line for line in lines) > len(lines) and not any(
        _SPACED_NUMBERS.search(line) for line in lines
    ):
        # Two tabs hold a blank cell, which cutting at gaps would lose.
        del scores[SPACES]
    best = max(scores, key=scores.__getitem__)
    if _is_one_column(lines, scores[best]):
        return ";"
    return best if scores[best] > 0 else ","


def _start_of(line: str) -> str:
    start = line[:_SAMPLED_CHARACTERS]
    return start.rpartition('"')[0] if start.count('"') % 2 else start


def _score(lines: list[str], separator: str, cut: bool) -> float:
    rows = [record.cells for record in records(lines, separator) if record.filled]
    if separator != SPACES or cut or len(set(map(len, rows))) == 1:
        return _score_rows(rows, separator, cut)
    by_gaps = [WIDE_GAP.split(line.strip()) for line in lines]
    return max(_score_rows(way, SPACES, cut) for way in (rows, by_gaps, list(map(with_words_together, rows))))


def _score_rows(rows: list[list[str]], separator: str, cut: bool) -> float:
    by_width = defaultdict[int, list[list[str]]](list)
    for row in rows:
        if len(row) > 1:
            by_width[0 if cut else len(row)].append(row)
    # The commonest width may be that of the export details, so the next is tried too.
    candidates = sorted(by_width.values(), key=len)[-2:]
    # Cutting at spaces makes cells of prose, and numbers of parts of labels, so it has to win clearly.
    for_words, weight = (0.1, 0.85 if len(by_width) == 1 else 0.7) if separator == SPACES else (0.3, 1)
    return weight * max(
        (len(alike) / len(rows) * _readable_share(alike, for_words) for alike in candidates), default=0
    )


def _readable_share(rows: list[list[str]], for_words: float) -> float:
    """Numbers and dates speak for a way of cutting; cells that still hold several numbers, against it."""
    cells = [cell for row in rows[-8:] for cell in row[:24] if not is_missing(cell)]
    unread = [cell for cell in cells if to_number(cell) is None and not is_date(cell)]
    uncut = sum(map(_unsplit_penalty, unread))
    # "34 756" is one number, or two.
    doubtful = sum(
        " " in cell.strip() and cell.replace(" ", "").isdigit() for cell in set(cells) - set(unread)
    )
    total = max(len(cells), 1)
    return (for_words + (len(cells) - len(unread) - doubtful * 0.9) / total) * max(
        1 - 0.9 * uncut / total, 0.1
    )


def _unsplit_penalty(cell: str) -> float:
    """A label may have numbers in it, but seldom ends in two of them."""
    numbers = [to_number(word) is not None for word in _GAP.split(cell.strip())[-8:]]
    if numbers[-2:] == [True, True]:
        return 1.5
    return sum(numbers) > 1 or (any(numbers) and WIDE_GAP.search(cell.strip()) is not None)


def _is_one_column(lines: list[str], rival: float) -> bool:
    """Numbers under one name: a comma in them is then a decimal mark, and a space stands for thousands."""
    if len(lines) < 2 or to_number(lines[0]) is not None or any(mark in lines[0] for mark in ",;\t|"):
        return False
    numbers = sum(to_number(line) is not None or is_missing(line) for line in lines[1:])
    commas = sum("," in line for line in lines[1:])
    is_one_name = " " not in lines[0].strip() or ("(" in lines[0] and commas > 0)
    return numbers == len(lines) - 1 and (is_one_name or rival < 0.5 or 0 < commas < numbers)


def heads_labels(name: str) -> bool:
    """Tell whether a column of this name is sure to hold words."""
    return _LABELS.fullmatch(name.strip()) is not None


def as_csv(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
