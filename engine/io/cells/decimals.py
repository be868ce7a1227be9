"""Whether a point or a comma marks the decimals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.core.notices import Notice, Remedy
from engine.core.text import Text
from engine.io.cells import mark_needed, other_mark, to_number

# A sample of this size settles the mark, however large the table.
_JUDGED_COLUMNS, _JUDGED_CELLS = 60, 600
_SMALL_COUNT = re.compile(r"\D*[0-9]{2,3}\D*")


@dataclass(frozen=True)
class DecimalMark:
    """A table's decimal mark, and how sure it is."""

    mark: str
    # Whether the user chose it, and whether any of the first cells had a mark to judge by.
    chosen: bool = False
    seen: bool = True


def votes_of(cells: Iterable[str]) -> Counter[str | None]:
    return Counter(map(mark_needed, cells))


def majority_mark(votes: Counter[str | None], presumed: str) -> str:
    """Return the mark that most cells need. One typo such as 1,5 must not make thousands of every 2.345."""
    rival = other_mark(presumed)
    return rival if votes[rival] > max(votes[presumed], votes["?" + presumed] / 10) else presumed


def without_typos(votes: Counter[str | None]) -> Counter[str | None]:
    """In a column of numbers such as 2.345, a rare 1,5 is a typing error."""
    return votes - Counter({",": votes[","]}) if votes["?."] >= votes[","] else votes


def guess_decimal(rows: Sequence[Sequence[str]], separator: str) -> tuple[DecimalMark, list[Notice]]:
    width = max(map(len, rows))
    judged = range(0, width, -(-width // _JUDGED_COLUMNS))
    rows = rows[:: max(len(rows) * len(judged) // _JUDGED_CELLS, 1)]
    columns = [[row[column].strip() for row in rows if column < len(row)] for column in judged]
    by_column = [votes_of(cells) for cells in columns]
    if separator != ";":
        by_column = list(map(without_typos, by_column))
    votes = sum(by_column, Counter[str | None]())
    proven = bool(votes["."] or votes[","])
    if proven:
        mark = majority_mark(votes, "," if separator == ";" and votes[","] else ".")
    elif not votes["?."] and not votes["?,"]:
        return DecimalMark(".", seen=False), []
    else:
        mark = _likelier_mark(columns, by_column, separator)
    # A point is doubted only where semicolons hint at a country of decimal commas.
    for written in ",." if separator == ";" or mark == "," else ",":
        for cells, own in zip(columns, by_column, strict=True):
            if own["?" + written] and not own["."] and not own[","] and not (proven and written == mark):
                example = next(cell for cell in cells if mark_needed(cell) == "?" + written)
                return DecimalMark(mark), [assumption(example, mark, routine=proven or _holds_counts(cells))]
    return DecimalMark(mark), []


def _likelier_mark(columns: list[list[str]], by_column: list[Counter[str | None]], separator: str) -> str:
    """Settle a table in which every number with a mark reads either way, as 1,234 does."""
    written = max(".,", key=lambda mark: sum(votes["?" + mark] for votes in by_column))
    if separator == "," or (written == "." and separator != ";"):
        return "."
    marked = [cells for cells, votes in zip(columns, by_column, strict=True) if votes["?" + written]]
    return other_mark(written) if any(map(_holds_counts, marked)) else written


def _holds_counts(cells: list[str]) -> bool:
    """Counts show themselves by their neighbours: 477 beside 1,395."""
    return any(map(_SMALL_COUNT.fullmatch, cells))


def assumption(cell: str, mark: str, routine: bool = False) -> Notice:
    """Say how a cell that reads either way was read."""
    taken, instead = (f"{to_number(cell, either):.15g}" for either in (mark, other_mark(mark)))
    return Notice(
        Text("{cell} is read as {value}", cell=cell, value=taken),
        Text("no cell of its column shows whether the mark is for decimals or for thousands."),
        Remedy(Text("Read it as {value}", value=instead), reading={"decimal": other_mark(mark)}),
        routine,
    )
