"""Adding the columns of a second table to the rows that have the same identifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.edit_log import cell_refs
from engine.core.notices import InputError, Notice
from engine.core.recipe import LABEL_ROLES, Role
from engine.core.reshaping import levels_at, new_column, with_columns
from engine.core.table import BlankedCells, Column, Guess, Levels, Table, TextColumn
from engine.core.text import Plural, Text, listing, shorten

DETAIL = Guess(Role.LABEL, Text("joined details describe the rows, and stay out of the fit until asked for."))
# The key is among the first few labels, and some thousands of its values show whether it matches.
_CANDIDATES, _JUDGED_NAMES = 6, 5000


@dataclass(frozen=True)
class Joined:
    """The result of a join, and how well the two tables matched."""

    table: Table
    key: Column
    details_key: Column
    matched_rows: int
    # The identifiers that only the table has, and those that only the details have.
    without_details: list[str]
    unused_details: list[str]


def join(table: Table, details: Table, key: str | None = None, details_key: str | None = None) -> Joined:
    """Rows keep their order. The identifying columns, unless named, are the pair that has most in common."""
    ours, theirs = likeliest_keys(table, details, key, details_key)
    known = _rows_by_identifier(theirs, details.name)
    identifiers = _identifiers(ours.levels.names, theirs.levels.names)
    row_of_level = np.array([*(known.get(name, -1) for name in identifiers), -1])
    rows = row_of_level[ours.levels.codes]
    if not (rows >= 0).any():
        raise InputError(
            Text(
                "No value of {key} is found in {details_key} of {file}; choose other columns.",
                key=shorten(ours.name),
                details_key=shorten(theirs.name),
                file=details.name,
            )
        )
    added = [_at_rows(column, rows) for column in details.columns if column is not theirs]
    if not added:
        raise InputError(Text("{file} has no columns besides the identifier.", file=details.name))
    without = [ours.levels.names[level] for level in np.flatnonzero(row_of_level[:-1] < 0).tolist()]
    unused = list(filter(None, theirs.texts(np.setdiff1d(np.arange(len(details)), rows))))
    table = with_columns(table, added)
    ids = {old.id: new.id for old, new in zip(added, table.columns[-len(added) :], strict=True)}
    table = replace(table, blanked=BlankedCells.union([table.blanked, *_blanked(details, ids, rows, table)]))
    joined = Joined(table, ours, theirs, int(np.sum(rows >= 0)), without, unused)
    # A remedy for reading the details would be applied to the main file.
    inherited = [replace(notice, remedy=None, about=()) for notice in details.notices if not notice.routine]
    notices = (*table.read_notices, *_notices(joined, details.name, table.row_ids[rows < 0]), *inherited)
    return replace(joined, table=replace(joined.table, read_notices=notices))


def likeliest_keys(
    table: Table, details: Table, key: str | None = None, details_key: str | None = None
) -> tuple[Column, Column]:
    def merit(pair: tuple[Column, Column]) -> tuple[bool, float, bool]:
        ours, theirs = (column.levels.names for column in pair)
        is_unique = len(theirs) + pair[1].missing == len(details)
        shared = len(set(_identifiers(ours[:_JUDGED_NAMES], theirs)) & set(_identifiers(theirs, theirs)))
        same_name = pair[0].name.casefold() == pair[1].name.casefold()
        # Row numbers match anything that counts, so words and a shared name weigh more.
        weight = (1 + same_name) * (1 + isinstance(pair[0], TextColumn))
        return is_unique and shared > 0, weight * shared / max(len(ours[:_JUDGED_NAMES]), 1), same_name

    pairs = [
        (ours, theirs) for ours in _candidates(table, key) for theirs in _candidates(details, details_key)
    ]
    return max(pairs, key=merit) if len(pairs) > 1 else pairs[0]


def _candidates(table: Table, name: str | None) -> list[Column]:
    if name is None:
        labels = [column for column in table.columns if column.guess.role in (*LABEL_ROLES, Role.GROUP)]
        return list(dict.fromkeys([*labels[:_CANDIDATES], table.columns[0]]))
    if named := [column for column in table.columns if column.name == name]:
        return named
    raise InputError(Text("{file} has no column “{name}” to join by.", file=table.name, name=shorten(name)))


def _identifiers(names: Sequence[str], others: Sequence[str]) -> list[str]:
    """Letter case and leading zeros are disregarded, unless they are all that tells two of `others` apart."""

    def plain(name: str) -> str:
        return (name.lstrip("0") or "0") if name.isdigit() else name.casefold()

    return list(map(plain, names)) if len(set(map(plain, others))) == len(others) else list(names)


def _rows_by_identifier(key: Column, file: str) -> dict[str, int]:
    codes, names = key.levels.codes, key.levels.names
    if repeated := [names[level] for level in np.flatnonzero(key.levels.counts() > 1).tolist()]:
        raise InputError(
            Text(
                "{file} has more than one row for {values} in {key}, so it is unclear which to take.",
                file=file,
                values=listing(repeated, 3),
                key=shorten(key.name),
            )
        )
    identifiers = _identifiers(names, names)
    return {identifiers[code]: row for row, code in enumerate(codes.tolist()) if code >= 0}


def _at_rows(column: Column, rows: Indices) -> Column:
    if isinstance(column, TextColumn):
        return replace(column, levels=levels_at(column.levels, rows))
    guess = DETAIL if column.guess.role is Role.VARIABLE else column.guess
    return replace(new_column(column.name, np.append(column.values, np.nan)[rows]), id=column.id, guess=guess)


def _blanked(details: Table, ids: dict[int, int], rows: Indices, table: Table) -> Iterator[BlankedCells]:
    """Yield the details' blanked cells, under the new `ids` and in the rows that they were joined to."""
    for key, (positions, texts) in details.blanked.by_column(details.row_ids).items():
        if key in ids:
            codes = np.full(len(details) + 1, -1)
            codes[positions] = texts.codes
            yield BlankedCells.in_column(ids[key], table.row_ids, Levels(codes[rows], texts.names))


def _notices(joined: Joined, file: str, bare_rows: Indices) -> list[Notice]:
    why = Text(
        "its column {details_key} was matched with {key}.",
        details_key=shorten(joined.details_key.name),
        key=shorten(joined.key.name),
    )
    notices = [Notice(Text("{file} is joined", file=file), why, routine=True)]
    if count := len(bare_rows):
        what = Plural("{n:,} row has no details", "{n:,} rows have no details", count)
        why = Text("{file} lacks {values}.", file=file, values=listing(joined.without_details, 10))
        why = why if joined.without_details else Text("the identifier is blank.")
        notices.append(Notice(what, why, about=cell_refs([(joined.table.columns[-1].id, bare_rows)])))
    if unused := joined.unused_details:
        what = Plural("{n:,} row of details is not used", "{n:,} rows of details are not used", len(unused))
        notices.append(
            Notice(
                what,
                Text("the table lacks {values}.", values=listing(unused, 10)),
                about=((joined.key.id, None),),
            )
        )
    return notices
