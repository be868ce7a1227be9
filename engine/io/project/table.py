"""A table in a project file."""

from dataclasses import dataclass, replace
from typing import Literal
from zipfile import ZipFile

import numpy as np

from engine.core.arrays import Indices
from engine.core.edit_log import EditLog
from engine.core.notices import SUGGESTION_IDS, CellRef, Notice, Remedy, Suggestion
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Role, RowSet
from engine.core.table import (
    MEASUREMENT,
    BlankedCells,
    Column,
    Guess,
    Levels,
    MissingCodes,
    NumberColumn,
    Table,
    TextColumn,
    number_columns,
)
from engine.core.text import Text
from engine.io import roles
from engine.io.decisions.codes import keeping
from engine.io.project.archive import read_array, read_json, require, write_array, write_json

# Ids are held as int32 in places, and index lookup tables.
ID_LIMIT = 1 << 31


@dataclass(frozen=True)
class ColumnEntry:
    """A column in project.json. Its cells are in numbers.npy or codes.npy."""

    id: int
    name: str
    kind: Literal["number", "text"]
    # The role that it has unless the recipe gives another, and the reason.
    role: Role = Role.VARIABLE
    why: str = ""
    # Whether it was written with a per cent sign.
    percent: bool = False


@dataclass(frozen=True)
class NoticeEntry:
    """A notice of reading, as plain text."""

    what: str
    why: str
    routine: bool = False
    about: tuple[CellRef, ...] = ()
    # For a detected missing-value code: the `real_values` option that would keep it, which ends with it.
    real_values: tuple[float, ...] = ()
    # For a suggestion: its id, and the columns that Yes would make supplementary.
    suggestion: str = ""
    supplementary: tuple[int, ...] = ()


@dataclass(frozen=True)
class EditLogEntry:
    """An EditLog in project.json."""

    rows_read: int = 0
    # How many cells were edited, by column id, in the order of edited.npy.
    cells: tuple[tuple[int, int], ...] = ()
    deleted_rows: int = 0
    deleted_columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableEntry:
    """A table in project.json, without its cells."""

    name: str
    rows: int
    columns: list[ColumnEntry]
    notices: list[NoticeEntry]
    edits: EditLogEntry = EditLogEntry()
    # The numbers that the user said mean "missing".
    named_codes: tuple[float, ...] = ()
    # How many cells blanked.npy holds.
    blanked: int = 0
    # The numbers that the user said mean "missing" in one column: (column id, code).
    column_codes: tuple[tuple[int, float], ...] = ()


def checked_ids(ids: Indices) -> Indices:
    require(((ids >= 0) & (ids < ID_LIMIT)).all(), "a row id is out of range")
    return ids


def write_table(archive: ZipFile, table: Table, progress: Progress, folder: str = "") -> TableEntry:
    numbers = [column.values for column in table.columns if isinstance(column, NumberColumn)]
    texts = [column.levels for column in table.columns if isinstance(column, TextColumn)]
    length = len(table)
    write_array(archive, folder + "numbers.npy", "<f8", (len(numbers), length), numbers, progress)
    write_array(
        archive,
        folder + "codes.npy",
        "<i4",
        (len(texts), length),
        [levels.codes for levels in texts],
        no_progress,
    )
    write_json(archive, folder + "levels.json", [list(levels.names) for levels in texts])
    write_array(archive, folder + "row_ids.npy", "<i8", (length,), [table.row_ids], no_progress)
    columns = [
        ColumnEntry(
            c.id,
            c.name,
            "text" if isinstance(c, TextColumn) else "number",
            c.guess.role,
            _reason(c.guess),
            c.id in table.percentages,
        )
        for c in table.columns
    ]
    notices = [_notice_entry(notice) for notice in table.read_notices if notice.saved]
    log = _write_edits(archive, table.edit_log, folder)
    if count := len(blanked := table.blanked):
        cells = [blanked.column_ids, blanked.row_ids, blanked.texts.codes]
        write_array(archive, folder + "blanked.npy", "<i4", (3, count), cells, no_progress)
        write_json(archive, folder + "blanked.json", list(blanked.texts.names))
    codes = table.missing_codes
    return TableEntry(table.name, length, columns, notices, log, codes.named, count, codes.by_column)


def _read_blanked(archive: ZipFile, count: int, folder: str) -> BlankedCells:
    if not count:
        return BlankedCells()
    columns, rows, codes = cells = read_array(archive, folder + "blanked.npy", "<i4", (3, count))
    texts = read_json(archive, folder + "blanked.json", list[str])
    require(cells.min() >= 0 and codes.max() < len(texts), "a blanked cell is out of range")
    return BlankedCells(columns, rows, Levels(codes, texts))


def _notice_entry(notice: Notice) -> NoticeEntry:
    if isinstance(notice, Suggestion):
        ids = tuple(notice.remedy.roles) if notice.remedy else ()
        return NoticeEntry(str(notice.what), str(notice.why), False, notice.about, (), notice.id, ids)
    real_values = notice.remedy.reading.get("real_values", ()) if notice.remedy else ()
    return NoticeEntry(str(notice.what), str(notice.why), notice.routine, notice.about, real_values)


def _notice(entry: NoticeEntry) -> Notice:
    require(all(0 <= (row or 0) < ID_LIMIT for _, row in entry.about), "a row id is out of range")
    if entry.suggestion:
        require(entry.suggestion in SUGGESTION_IDS, "it names an unknown suggestion")
        aside = dict.fromkeys(entry.supplementary, Role.SUPPLEMENTARY)
        remedy = Remedy(Text("Leave them out"), aside) if aside else None
        return Suggestion(
            _verbatim(entry.what), _verbatim(entry.why), remedy, about=entry.about, id=entry.suggestion
        )
    keep = keeping(entry.real_values) if entry.real_values else None
    return Notice(_verbatim(entry.what), _verbatim(entry.why), keep, entry.routine, entry.about)


def _write_edits(archive: ZipFile, log: EditLog, folder: str) -> EditLogEntry:
    if rows := [written.ids for written in log.cells.values()]:
        write_array(archive, folder + "edited.npy", "<i8", (sum(map(len, rows)),), rows, no_progress)
    counts = tuple((column, len(written)) for column, written in log.cells.items())
    return EditLogEntry(log.rows_read, counts, log.deleted_rows, log.deleted_columns)


def _read_edits(archive: ZipFile, entry: EditLogEntry, folder: str) -> EditLog:
    cells = {}
    if counts := [count for _, count in entry.cells]:
        rows = read_array(archive, folder + "edited.npy", "<i8", (sum(counts),))
        require(min(counts) >= 0, "a count is out of range")
        parts = np.split(checked_ids(rows), np.cumsum(counts)[:-1])
        cells = {column: RowSet(part) for (column, _), part in zip(entry.cells, parts, strict=True)}
    require(0 <= entry.rows_read < ID_LIMIT and 0 <= entry.deleted_rows < ID_LIMIT, "a count is out of range")
    return EditLog(entry.rows_read, cells, entry.deleted_rows, entry.deleted_columns)


def _reason(guess: Guess) -> str:
    """In English where it can be, so that it is translated for whoever opens the file."""
    return "" if guess.why is None else str(guess.why) if guess.why.values else guess.why.template


def read_table(archive: ZipFile, entry: TableEntry, progress: Progress, folder: str = "") -> Table:
    numeric = [column for column in entry.columns if column.kind == "number"]
    textual = [column for column in entry.columns if column.kind == "text"]
    require(entry.columns, "it has no columns")
    require(len({column.id for column in entry.columns}) == len(entry.columns), "two columns share an id")
    require(len({column.name for column in entry.columns}) == len(entry.columns), "two columns share a name")
    store = read_array(archive, folder + "numbers.npy", "<f8", (len(numeric), entry.rows), progress)
    codes = read_array(archive, folder + "codes.npy", "<i4", (len(textual), entry.rows))
    names = read_json(archive, folder + "levels.json", list[list[str]])
    row_ids = checked_ids(read_array(archive, folder + "row_ids.npy", "<i8", (entry.rows,)))

    made: dict[int, Column] = {}
    for column in number_columns([c.id for c in numeric], [c.name for c in numeric], store):
        require(np.inf not in (-column.low, column.high), "a number is infinite")
        made[column.id] = column
    for text, own_codes, own_names in zip(textual, codes, names, strict=True):
        require(((own_codes >= -1) & (own_codes < len(own_names))).all(), "a text cell is out of range")
        made[text.id] = TextColumn(text.id, text.name, Levels(own_codes, own_names))

    # The reader's guesses are compared by identity, so they are looked up.
    # Text from the file is never used as a template.
    known = [MEASUREMENT, *(value for value in vars(roles).values() if isinstance(value, Guess))]
    guesses = {(guess.role, _reason(guess)): guess for guess in known}
    reasons = {_reason(guess): guess.why for guess in known}
    columns = []
    for stored in entry.columns:
        if (key := (stored.role, stored.why)) not in guesses:
            guesses[key] = Guess(stored.role, reasons.get(stored.why, _verbatim(stored.why)))
        own = made[stored.id]
        columns.append(own if own.guess is guesses[key] else replace(own, guess=guesses[key]))
    notices, log = tuple(map(_notice, entry.notices)), _read_edits(archive, entry.edits, folder)
    # The ids that a notice or an edit refers to must not go to a new row or column.
    referenced = [column or 0 for notice in notices for column, _ in notice.about]
    blanked = _read_blanked(archive, entry.blanked, folder)
    spent = (
        max([int(blanked.column_ids.max(initial=0)), *referenced, *log.cells]),
        int(blanked.row_ids.max(initial=log.rows_read - 1)),
    )
    found = tuple(notice.real_values[-1] for notice in entry.notices if notice.real_values)
    return Table(
        entry.name,
        tuple(columns),
        row_ids,
        notices,
        log,
        *spent,
        MissingCodes(entry.named_codes, found, entry.column_codes),
        blanked,
        percentages=frozenset(column.id for column in numeric if column.percent),
    )


def _verbatim(text: str) -> Text:
    return Text("{text}", text=text)
