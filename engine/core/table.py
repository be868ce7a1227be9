"""The immutable table that everything else works on."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress, repeat

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix, Vector, blocks, in_parallel
from engine.core.edit_log import EditLog, current_notices, edit_notices
from engine.core.notices import Notice, Suggestion
from engine.core.recipe import Recipe, Role
from engine.core.text import Text

# Values closer than this share of their size differ only in their last digits, as 0.3 and 0.1 + 0.2 do.
CONSTANT_SPREAD = 1e-14


# The rows and columns that table steps make have ids from these up. They are hashes of their keys and names,
# so that roles, colours and exclusions keep their meaning when the source or an earlier step changes.
MADE_ROW_IDS, MADE_COLUMN_IDS = 1 << 62, 1 << 30


def file_positions(ids: Iterable[int]) -> list[int | None]:
    """Return where these columns stand in the file, or None for one that a step made."""
    return [key if key < MADE_COLUMN_IDS else None for key in ids]


def is_constant(low: Vector | float, high: Vector | float) -> Mask:
    """Judge from its least and greatest value whether each column is constant, relative to its size."""
    return np.asarray(high / 2 - low / 2 <= CONSTANT_SPREAD / 2 * np.maximum(np.abs(low), np.abs(high)))


@dataclass(frozen=True, eq=False)
class Guess:
    """The role that a column has until the user gives it another, and why it is not a variable."""

    role: Role
    why: Text | None = None


MEASUREMENT = Guess(Role.VARIABLE)


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as categories: names[codes[row]], or missing where the code is -1."""

    codes: Indices
    names: Sequence[str]

    def counts(self) -> Indices:
        """Return how many rows have each name."""
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Numbers, NaN where missing. Columns read together share one (columns, rows) array, the store."""

    id: int
    name: str
    store: Matrix
    slot: int
    missing: int
    low: float
    high: float
    guess: Guess = MEASUREMENT

    @property
    def values(self) -> Vector:
        values: Vector = self.store[self.slot]
        return values

    @cached_property
    def levels(self) -> Levels:
        distinct = np.unique(self.values[~np.isnan(self.values)])
        codes = np.where(np.isnan(self.values), -1, np.searchsorted(distinct, self.values))
        return Levels(codes.astype(np.int32), [exact_text(value) for value in distinct.tolist()])

    def text(self, row: int) -> str:
        return exact_text(float(self.store[self.slot, row]))

    def texts(self, rows: Indices | slice) -> list[str]:
        return [exact_text(value) for value in self.values[rows].tolist()]


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Text, stored as categories."""

    id: int
    name: str
    levels: Levels
    guess: Guess = Guess(Role.LABEL)

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(self.levels.codes < 0))

    def text(self, row: int) -> str:
        code = int(self.levels.codes[row])
        return self.levels.names[code] if code >= 0 else ""

    def texts(self, rows: Indices | slice) -> list[str]:
        names = self.levels.names
        return [names[code] if code >= 0 else "" for code in self.levels.codes[rows].tolist()]


Column = NumberColumn | TextColumn


@dataclass(frozen=True)
class MissingCodes:
    """The numbers that were read as "missing"."""

    # By the user, for every column.
    named: tuple[float, ...] = ()
    # By Eigenlab, in the columns where they stood apart from the other values.
    found: tuple[float, ...] = ()
    # By the user, for one column each: (column id, code).
    by_column: tuple[tuple[int, float], ...] = ()


def _no_ids() -> Indices:
    return np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False)
class BlankedCells:
    """The cells that count as missing although they held something (NA, -999, <0.5), with that text.

    They are listed by id, so the list stays valid when rows and columns are moved or deleted.
    """

    column_ids: Indices = field(default_factory=_no_ids)
    row_ids: Indices = field(default_factory=_no_ids)
    texts: Levels = field(default_factory=lambda: Levels(_no_ids(), ()))

    def __len__(self) -> int:
        return len(self.row_ids)

    def where(self, kept: Mask) -> "BlankedCells":
        texts = without_unused(Levels(self.texts.codes[kept], self.texts.names))
        return BlankedCells(self.column_ids[kept], self.row_ids[kept], texts)

    def by_column(self, row_ids: Indices) -> dict[int, tuple[Indices, Levels]]:
        """Map each column's id to the cells' positions among `row_ids`, in order, and their texts."""
        if not self:
            return {}
        by_id = np.append(np.argsort(row_ids, kind="stable"), -1)
        rows = by_id[np.searchsorted(row_ids[by_id[:-1]], self.row_ids)]
        rows[np.append(row_ids, -1)[rows] != self.row_ids] = -1
        order = np.lexsort((rows, self.column_ids))
        order = order[rows[order] >= 0]
        ids, starts = np.unique(self.column_ids[order], return_index=True)
        return {
            key: (rows[part], Levels(self.texts.codes[part], self.texts.names))
            for key, part in zip(ids.tolist(), np.split(order, starts)[1:], strict=True)
        }

    @staticmethod
    def in_column(column_id: int, row_ids: Indices, texts: Levels) -> "BlankedCells":
        """Return the cells of these rows whose text is not missing."""
        return BlankedCells(np.full(len(row_ids), column_id), row_ids, texts).where(texts.codes >= 0)

    @staticmethod
    def union(parts: Iterable["BlankedCells"]) -> "BlankedCells":
        """Join lists that have no cell in common."""
        if len(parts := list(filter(None, parts))) < 2:
            return parts[0] if parts else BlankedCells()
        row_ids = np.concatenate([part.row_ids for part in parts])
        return BlankedCells(
            np.concatenate([part.column_ids for part in parts], dtype=np.int32),
            row_ids if row_ids.max() >= MADE_ROW_IDS else row_ids.astype(np.int32),
            end_to_end([part.texts for part in parts]),
        )


def without_unused(levels: Levels) -> Levels:
    used = levels.counts() > 0
    if used.all():
        return Levels(levels.codes.astype(np.int32, copy=False), levels.names)
    recode = np.append(np.cumsum(used) - 1, -1).astype(np.int32)
    return Levels(recode[levels.codes], [levels.names[code] for code in np.flatnonzero(used).tolist()])


def end_to_end(parts: Sequence[Levels]) -> Levels:
    """Concatenate columns of categories. A name that several have is repeated."""
    starts = accumulate((len(part.names) for part in parts), initial=0)
    codes = [np.where(p.codes < 0, -1, p.codes + start) for p, start in zip(parts, starts, strict=False)]
    return Levels(np.concatenate(codes, dtype=np.int32), list(chain.from_iterable(p.names for p in parts)))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. A column's id is its 1-based position in the file; ids are never reused."""

    name: str
    columns: tuple[Column, ...]
    row_ids: Indices
    # What was decided or suggested while reading it.
    read_notices: tuple[Notice, ...] = ()
    edit_log: EditLog = field(default_factory=EditLog)
    # The highest ids that a deleted column and a deleted row have had.
    spent_column_id: int = 0
    spent_row_id: int = -1
    missing_codes: MissingCodes = field(default_factory=MissingCodes)
    blanked: BlankedCells = field(default_factory=BlankedCells)
    # The ids of the columns that were written with a per cent sign.
    percentages: frozenset[int] = frozenset()

    def __len__(self) -> int:
        return len(self.row_ids)

    @cached_property
    def by_id(self) -> dict[int, Column]:
        return {column.id: column for column in self.columns}

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        """The notices of reading that still apply, then those about edits."""
        log = self.edit_log
        edited = {column.id: column.name for column in self.columns if log.cells.get(column.id)}
        standing = current_notices(self.read_notices, log, self.by_id, self.row_ids)
        return (*(n for n in standing if not isinstance(n, Suggestion)), *edit_notices(log, edited))

    @cached_property
    def suggestions(self) -> tuple[Suggestion, ...]:
        """The reader's suggestions whose cells have not all been edited since."""
        asked = [notice for notice in self.read_notices if isinstance(notice, Suggestion)]
        return tuple(s for s in asked if any(current_notices([s], self.edit_log, self.by_id, self.row_ids)))

    def with_role(self, recipe: Recipe, *roles: Role) -> list[Column]:
        # role_of without a Python loop, which would stall the window at 50,000 columns.
        own = map(recipe.roles.get, self.by_id, self._guessed_roles)
        return list(compress(self.columns, map(roles.__contains__, own)))

    @cached_property
    def _guessed_roles(self) -> list[Role]:
        return [column.guess.role for column in self.columns]


def can_be_variable(column: Column) -> bool:
    return isinstance(column, NumberColumn) and column.missing < column.store.shape[1]


def role_of(column: Column, recipe: Recipe) -> Role:
    return recipe.roles.get(column.id, column.guess.role)


def exact_text(value: float) -> str:
    """Write a number so that it reads back the same; a missing one is blank."""
    return "" if value != value else repr(value).removesuffix(".0")


def natural_key(text: str) -> list[tuple[int, str]]:
    """Order text as people do: without regard to case, and with "run 2" before "run 10"."""
    parts = re.findall(r"[0-9]+|[^0-9]+", text.casefold())
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if part.isdigit() else (1 << 30, part) for part in parts
    ]


def number_columns(
    ids: Sequence[int], names: Sequence[str], store: Matrix, guesses: Iterable[Guess] | None = None
) -> list[NumberColumn]:
    """Make a column of each row of `store`, summarising them all at once: (p, n) -> p columns."""
    count, length = store.shape
    low, high, missing = np.full(count, np.nan), np.full(count, np.nan), np.zeros(count, np.int64)

    def summarise(part: slice) -> None:
        values = store[part]
        low[part] = values.min(axis=1)
        if np.isnan(low[part]).any():
            gaps = np.isnan(values)
            # Counting along an axis is several times slower for each cell, but is one call.
            missing[part] = gaps.sum(axis=1) if length < 1000 else list(map(np.count_nonzero, gaps))
            low[part] = np.fmin.reduce(values, axis=1)
        high[part] = np.fmax.reduce(values, axis=1)

    if length:
        in_parallel(summarise, blocks(count, length))
    store.flags.writeable = False
    summaries = missing.tolist(), low.tolist(), high.tolist()
    return list(
        map(NumberColumn, ids, names, repeat(store), range(count), *summaries, guesses or repeat(MEASUREMENT))
    )


def as_matrix(columns: Sequence[NumberColumn], rows: Indices | None = None) -> Matrix:
    """Return the columns side by side, (n, p), with no copy where they already lie that way."""
    store, first = columns[0].store, columns[0].slot
    if rows is not None and len(rows) < store.shape[1]:
        matrix = np.empty((len(columns), len(rows)))

        def gather(part: slice) -> None:
            for column, target in zip(columns[part], matrix[part], strict=True):
                column.values.take(rows, out=target, mode="clip")

        in_parallel(gather, blocks(*matrix.shape))
        return matrix.T
    if all(column.store is store and column.slot == slot for slot, column in enumerate(columns, first)):
        return store[first : first + len(columns)].T
    return np.array([column.values for column in columns]).T


def unique_names(written: list[str]) -> list[str]:
    """Number the columns that have no name, and the second of two that share one."""
    if all(written) and len(set(written)) == len(written):
        return list(written)
    names, taken, repeats = [], set(written), Counter[str]()
    for position, name in enumerate(written, 1):
        base = name or f"Column {position}"
        repeats[base] += 1
        if not name and base not in taken:
            name = base
        elif not name or repeats[base] > 1:
            while (name := f"{base} ({max(repeats[base], 2)})") in taken:
                repeats[base] += 1
        taken.add(name)
        names.append(name)
    return names
