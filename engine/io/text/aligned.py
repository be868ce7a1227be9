"""Plain rows from tables laid out for reading: aligned, framed, Markdown, LaTeX, code and logs.

Every line stays on its line, so that messages can name it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from engine.io.cells import is_missing, to_number
from engine.io.options import SPACES, ReadOptions
from engine.io.source import commonest
from engine.io.text.records import (
    WIDE_GAP,
    guess_separator,
    heads_labels,
    records,
    titles_among,
    with_words_together,
)
from engine.io.text.source import TextSource

# Nobody types more, and what programs write is even.
LARGEST = 1 << 18
# Longer lines are no rules or log entries, and would make the patterns slow.
_LONGEST_LINE = 2000
_MATRIX = re.compile(r"\s*(?:\w+ *= *)?(?:(?:np\.)?array\()?(\[[-+\d.eE,;\s\[\]]*\])[);\s]*")
_TUPLE = re.compile(r"\s*\(([^()]*[,;][^()]*)\)[,;]?\s*")
_ENDS_IN_SEMICOLON = re.compile(r"([^;]*\d[ ,]+[-+.]?\d[^;]*);\s*")
_QUOTED_WHOLE = re.compile(r'"((?:[^"]|"")*[,;\t](?:[^"]|"")*)"\s*')
_LABEL_WITH_SPACE = re.compile(r"[^\W\d]\S*(?: \S+)+  ")
_LABELLED = re.compile(r"^([^,;:|\t\"]+): +(?=[-+]?[\d.]+, )")
_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"[-=+|: ─-╿]*(?:--|==|:-|-:|\|-\||[─━═])[-=+|: ─-╿]*")
_EMPHASIS = re.compile(r"(\*\*|`)([^|*`]+)\1|\\text(?:bf|it)\{([^{}]*)\}")
_LATEX_END = re.compile(r"\s*\\\\\s*(?:\\hline\s*)*$")
# What R's tibbles and Polars print under the names, and pandas under the rows.
_ASIDE = re.compile(
    r"[ |]*(?:(?:<[a-z]{3,4}>|[fiu](?:8|16|32|64)|str|bool|date|cat)(?:[ |]+|$)){2,}"
    r"|\[\d+ rows x \d+ columns\]"
)
_TYPE = re.compile(r"<(?:dbl|int|num)>|\| *[fi](?:32|64)|columns\]")
_SINGLY_QUOTED = re.compile(r"'[^'\"]*'(?:[,;\t] ?'[^'\"]*')+\s*")
_STAMP = re.compile(r"^(\d\d:\d\d:\d\d\.\d+) -> ")
_READING = re.compile(r"([^\W\d][\w.]*) ?[=:] ?([-+]?\d+(?:\.\d+)?|nan)(?:[,;\s]+|$)")

Rows = list[list[str]]


def with_plain_rows(source: TextSource, options: ReadOptions) -> TextSource:
    if source.separator or source.size > LARGEST:
        return source
    written = b"".join(source.chunks()).decode("utf-8-sig", "surrogateescape").replace("\r", "")
    lines = _without_frames(_unwrapped(written))
    lines = lines if options.separator else _repunctuated(lines)
    separator = options.separator or guess_separator([line + "\n" for line in lines[:200]])
    if separator in (SPACES, "\t") and '"' not in written and (even := _with_even_rows(lines, separator)):
        lines, source = even, replace(source, separator=separator)
    text = "\n".join(lines)
    return source if text == written else replace(source, content=text.encode(errors="surrogateescape"))


def _unwrapped(text: str) -> list[str]:
    """Take off the brackets of NumPy and MATLAB, and the quotation marks that Excel puts round a row."""
    if matrix := _MATRIX.fullmatch(text):
        rows = re.split(r"\]|;" if "]" in matrix[1][:-1] else r"[\];\n]", matrix[1])
        return [" ".join(re.sub(r"[\[,]", " ", row).split()) for row in rows]
    lines = text.split("\n")
    for wrapping in (_TUPLE, _ENDS_IN_SEMICOLON, _QUOTED_WHOLE):
        if all(wrapping.fullmatch(line) for line in lines if line.strip()):
            return [wrapping.sub(r"\1", line, 1).replace('""', '"') for line in lines]
    return lines


def _repunctuated(lines: list[str]) -> list[str]:
    """Mend the commas of "Ann: 170, 60", and of "1,5, 2,5", where only those before a space separate."""
    filled = [line for line in lines if line.strip()]
    if len(filled) > 1 and all(_LABELLED.match(line) for line in filled[1:]):
        lines = [_LABELLED.sub(r"\1, ", line) for line in lines]
    gaps = {line.count(", ") for line in lines if line.strip()}
    text = "\n".join(lines)
    if len(gaps) == 1 and 0 not in gaps and re.search(r"\d,\d", text) and not re.search('[;|\t"]', text):
        # Where the other commas are as regular as the header's, they separate too.
        return (
            lines if len({line.count(",") for line in filled}) == 1 else text.replace(", ", "\t").split("\n")
        )
    return lines


def _with_even_rows(lines: list[str], separator: str) -> list[str] | None:
    """Where gaps cut the rows unevenly, find the way of cutting that gives each the same number of cells."""
    # "Site 3" in a row with a blank cell has as many words as the other rows.
    may_deceive = separator == SPACES and any(map(_LABEL_WITH_SPACE.match, lines))
    if (
        not may_deceive
        and len({len(line.split(None if separator == SPACES else separator)) for line in lines if line}) == 1
    ):
        return None
    for header, body in _header_candidates(lines):
        places = body if header is None else [header, *body]
        table = [lines[place] for place in places]
        plain = [record.cells for record in records(table, separator)]
        is_even = _are_even(plain)
        if is_even and not (may_deceive and header is not None and not _LABEL_WITH_SPACE.match(table[0])):
            return None
        for rows in _other_cuts(table, plain, separator, header is not None):
            if _are_even(rows) and all(map(_is_of_one_kind, zip(*rows[header is not None :], strict=True))):
                recut = dict(zip(places, rows, strict=True))
                return [
                    separator.join(f'"{cell}"' for cell in recut[place]) if place in recut else line
                    for place, line in enumerate(lines)
                ]
        if is_even:
            return None
    return None


def _header_candidates(lines: list[str]) -> list[tuple[int | None, list[int]]]:
    """The line above the numbers may be a title, and a header may have numbers in it, as "Test 1" has."""
    above, run = _table_lines(lines)
    if len(run) < 2:
        return []
    if above is not None and "\t" in lines[above]:
        return [(above, run)]
    first, *others = (sum(_is_number(w) or is_missing(w) for w in lines[place].split()) for place in run[:4])
    readings: list[tuple[int | None, list[int]]] = [(above, run), (None, run)]
    readings.insert(0 if first < max(others) and first <= 1 else 1, (run[0], run[1:]))
    return [(header, body) for header, body in readings if len(body) > 1]


def _table_lines(lines: list[str]) -> tuple[int | None, list[int]]:
    """Return the place of the header, and those of the longest run of lines with numbers."""
    written = {place: line for place, line in enumerate(lines) if line.strip() and not line.startswith("# ")}
    for place in titles_among(lines):
        written.pop(place, None)
    counts = {place: sum(map(_is_number, line.split())) for place, line in written.items()}
    enough = commonest(filter(None, counts.values())) / 2
    runs: list[tuple[int | None, list[int]]] = [(None, [])]
    for place, count in counts.items():
        if count and count >= enough:
            runs[-1][1].append(place)
        elif lines[place].strip("-=_+| \t"):
            runs.append((place, []))
    return max(runs, key=lambda run: len(run[1]))


def _other_cuts(lines: list[str], plain: Rows, separator: str, has_header: bool) -> Iterator[Rows]:
    yield [WIDE_GAP.split(line.strip()) for line in lines]
    if separator == SPACES:
        if has_header and "  " in (text := "\n".join(lines)) and "\t" not in text:
            yield _by_position(lines, "x+")
            yield _by_position(lines, "x+(?: x+)*")
        yield plain[:has_header] + list(map(with_words_together, plain[has_header:]))
        yield _with_whole_labels(plain, has_header)


def _by_position(lines: list[str], cell: str) -> Rows:
    """Cut where every line has a space. This alone can tell which of a row's cells was left blank.

    `cell` is the pattern of a column, where x stands for a place at which some line has a character.
    """
    occupied = {place for line in lines for place, character in enumerate(line) if character != " "}
    spans = [
        found.span()
        for found in re.finditer(cell, "".join(" x"[n in occupied] for n in range(max(occupied) + 1)))
    ]
    rows = [[line[start:end].strip() for start, end in spans] for line in lines]
    return rows if all(rows[0][1:]) and all(map(any, zip(*rows[1:], strict=True))) else []


def _with_whole_labels(rows: Rows, has_header: bool) -> Rows:
    """Put "New York" together again, and "Site 3" too where the header shows that it is one cell."""
    header, body = rows[:has_header], rows[has_header:]
    width = min(map(len, body))
    starts = [row[0] for row in body]
    with_numbers = has_header and (heads_labels(rows[0][0]) or len(set(starts)) < len(starts))
    if with_numbers:
        width = len(rows[0])
    whole = []
    for row in body:
        label, values = row[: len(row) - width + 1], row[len(row) - width + 1 :]
        words = label[:1] if with_numbers else label
        if len(row) < width or (len(label) > 1 and any(_is_number(w) or is_missing(w) for w in words)):
            return []
        whole.append([" ".join(label), *values])
    # A header that is one name short leaves the labels without one.
    names = [["", *row] if len(row) == width - 1 else row for row in header]
    return names + whole if whole != body else []


def _are_even(rows: Rows) -> bool:
    widths = set(map(len, rows))
    return len(widths) == 1 and min(widths) > 1


def _is_of_one_kind(cells: tuple[str, ...]) -> bool:
    """A wrong cut mixes numbers with words, or leaves several numbers in a cell."""
    kinds = [_is_number(cell) for cell in cells if not is_missing(cell)]
    is_mixed = min(sum(kinds), len(kinds) - sum(kinds)) > len(kinds) / 4
    return not is_mixed and not any(sum(map(_is_number, cell.split())) > 1 for cell in cells)


def _is_number(word: str) -> bool:
    return to_number(word) is not None


def _without_frames(lines: list[str]) -> list[str]:
    """Return the cells with plain separators. What is only drawing becomes a blank line."""
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2:
        return lines
    if all(map(_SINGLY_QUOTED.fullmatch, filled)):
        return [line.replace("'", '"') for line in lines]
    if logged := _from_log(filled):
        return logged
    if _are_most([line for line in filled if " & " in line and _LATEX_END.search(line)], filled):
        rows = (line if "&" in line else "" for line in lines)
        lines = [_plain(_LATEX_END.sub("", re.sub(r"(?<!\\)&", "|", row))).replace("\\", "") for row in rows]
    elif any(map(_is_rule, filled)):
        lines = _unframed(lines)
    return ["" if _TYPE.search(line) and _ASIDE.fullmatch(line) else line for line in lines]


def _are_most(some: list[str], lines: list[str]) -> bool:
    return len(some) > 1 and 3 * len(some) > len(lines)


def _is_rule(line: str) -> bool:
    return len(line) < _LONGEST_LINE and not re.search(r"\w", line) and bool(_RULE.fullmatch(line))


def _plain(line: str) -> str:
    return _EMPHASIS.sub(lambda found: found[2] or found[3], line)


def _unframed(lines: list[str]) -> list[str]:
    bare = ["" if _is_rule(line) or line.startswith("```") else line.translate(_BARS) for line in lines]
    bare = [line.replace("\\|", "¦") for line in bare]
    barred = [line.strip() for line in bare if "|" in line]
    if not _are_most(barred, [line for line in bare if line.strip()]):
        return ["" if "===" in line and _is_rule(line) else line for line in lines]
    # Stata draws a bar only on either side, with the row numbers outside.
    if all(line.count("|") == 2 and line.endswith("|") for line in barred):
        return [line.replace("|", " ") for line in bare]
    if all(line.startswith("|") and line.endswith("|") for line in barred):
        bare = [line.strip()[1:-1] if "|" in line else line for line in bare]
    return list(map(_plain, bare))


def _from_log(lines: list[str]) -> list[str] | None:
    """Take "temp=21.5, hum=40" on every line for a row, and an Arduino's "10:15:01.123 ->" for a cell."""
    stamps = [found[1] for line in lines if (found := _STAMP.match(line))]
    if is_stamped := len(stamps) == len(lines):
        lines = [_STAMP.sub("", line) for line in lines]
    if all(len(line) < _LONGEST_LINE and not _READING.sub("", line).strip() for line in lines):
        readings = [_READING.findall(line) for line in lines]
        if len(names := {tuple(name for name, _ in row) for row in readings}) == 1:
            rows = [list(*names), *([value for _, value in row] for row in readings)]
            stamped = [[stamp, *row] for stamp, row in zip(["time", *stamps], rows, strict=False)]
            return list(map(",".join, stamped if is_stamped else rows))
    if not is_stamped:
        return None
    separator = next((mark for mark in "\t;," if mark in lines[-1]), " ")
    return [stamp + separator + line for stamp, line in zip(stamps, lines, strict=True)]
