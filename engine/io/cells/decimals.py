"""Whether a point or a comma marks the decimals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.core.notices import Notice, Remedy
from engine.core.text import Text
from engine.io.cells import mark_needed, other_mark, to_number

# A sample of this size settles the mark, however large the table.
_JUDGED_COLUMNS, _JUDGED_CELLS = 60, 600
# Fewer than one cell in so many is a typo: one 1,5 must not make thousands of every 2.345.
_TYPO_ODDS = 10
_SMALL_COUNT = re.compile(r"\D*[0-9]{2,3}\D*")

# How many cells need "." or "," as their decimal mark, read either way ("?." and "?,"), or are like 477.
Votes = Counter[str | None]
_COUNT = "count"


@dataclass(frozen=True)
class DecimalMark:
    """A table's decimal mark, and how sure it is."""

    mark: str
    # Whether the user chose it, and whether any of the first cells had a mark to judge by.
    chosen: bool = False
    seen: bool = True


@lru_cache(1 << 12)
def _vote(cell: str) -> str | None:
    return mark_needed(cell) or (_COUNT if _SMALL_COUNT.fullmatch(cell) else None)


def votes_of(cells: Mapping[str, int]) -> Votes:
    votes = Votes()
    for cell, count in cells.items():
        votes[_vote(cell)] += count
    return votes


def guess_decimal(rows: Sequence[Sequence[str]], separator: str) -> tuple[DecimalMark, list[Notice]]:
    width = max(map(len, rows))
    judged = range(0, width, -(-width // _JUDGED_COLUMNS))
    rows = rows[:: max(len(rows) * len(judged) // _JUDGED_CELLS, 1)]
    columns = [Counter(row[column].strip() for row in rows if column < len(row)) for column in judged]
    return elect_decimal(columns, separator)


def elect_decimal(columns: Sequence[Mapping[str, int]], separator: str) -> tuple[DecimalMark, list[Notice]]:
    """Return the mark of a table, given how often each cell occurs in each column."""
    by_column = list(map(votes_of, columns))
    for own in by_column:
        if separator != ";" and own["?."] >= own[","]:
            del own[","]  # typos among numbers such as 2.345
    votes = sum(by_column, Votes())
    proven = bool(votes["."] or votes[","])
    if proven:
        presumed = "," if separator == ";" and votes[","] else "."
        rival = other_mark(presumed)
        mark = rival if votes[rival] > max(votes[presumed], votes["?" + presumed] / _TYPO_ODDS) else presumed
    elif not votes["?."] and not votes["?,"]:
        return DecimalMark(".", seen=False), []
    else:
        mark = _likelier_mark(by_column, separator)
    # A point is doubted only where semicolons hint at a country of decimal commas.
    for written in ",." if separator == ";" or mark == "," else ",":
        for cells, own in zip(columns, by_column, strict=True):
            if own["?" + written] and not own["."] and not own[","] and not (proven and written == mark):
                example = next(cell for cell in cells if _vote(cell) == "?" + written)
                return DecimalMark(mark), [assumption(example, mark, routine=proven or bool(own[_COUNT]))]
    return DecimalMark(mark), []


def _likelier_mark(by_column: list[Votes], separator: str) -> str:
    """Settle a table in which every number with a mark reads either way. 477 beside 1,395 shows counts."""
    written = max(".,", key=lambda mark: sum(votes["?" + mark] for votes in by_column))
    if separator == "," or (written == "." and separator not in ";\t"):
        return "."
    are_counts = any(votes["?" + written] and votes[_COUNT] for votes in by_column)
    return other_mark(written) if are_counts else written


def decimal_marks(votes: Votes, usual: str) -> str:
    """Return the marks that are decimal in a column's cells such as 1,234, where the table's is `usual`.

    It can be both, as where two people's rows were put end to end.
    """
    rare = other_mark(usual)
    is_proven = votes[rare] > max(votes["?" + rare] / _TYPO_ODDS, min(votes[usual], 1))
    is_alike = votes["?" + usual] > 0 and not votes[_COUNT]
    if not is_proven and not is_alike:
        return usual
    is_outvoted = not votes[usual] and votes[rare] > votes["?" + usual]
    return rare if is_outvoted else usual + rare


def mark_of(cell: str, marks: str) -> str:
    """Return the decimal mark with which to read a cell, given those of its column."""
    return marks if len(marks) == 1 else "," if "," in cell else "."


def assumption(cell: str, mark: str, routine: bool = False) -> Notice:
    """Say how a cell that reads either way was read."""
    taken, instead = (f"{to_number(cell, either):.15g}" for either in (mark, other_mark(mark)))
    return Notice(
        Text("{cell} is read as {value}", cell=cell, value=taken),
        Text("no cell of its column shows whether the mark is for decimals or for thousands."),
        Remedy(Text("Read it as {value}", value=instead), reading={"decimal": other_mark(mark)}),
        routine,
    )
