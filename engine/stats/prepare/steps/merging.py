"""The steps `pivot` and `average`, which make one row of several."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Mask
from engine.core.edit_log import EditLog
from engine.core.notices import InputError, Notice, Remedy
from engine.core.parameters import ColumnParameter, ColumnsParameter, Values
from engine.core.recipe import Recipe, Role, RowSet, StepSettings
from engine.core.reshaping import is_missing_in, made_ids, with_notices, with_replaced, with_rows
from engine.core.table import (
    MADE_ROW_IDS,
    BlankedCells,
    Column,
    Guess,
    NumberColumn,
    Table,
    TextColumn,
    as_matrix,
    number_columns,
    unique_names,
)
from engine.core.text import Plural, Text, listing, shorten
from engine.io.dependent_rows import with_subject_and_time
from engine.io.roles import IDENTIFIER, guessed_again
from engine.stats.prepare.steps.base import MergingStep, Quote, StepScript
from engine.stats.prepare.steps.computed import column_named
from engine.stats.prepare.steps.formulas import find_column

ROWS = ColumnsParameter(
    "rows", Text("One row for each"), Text("The columns that tell the new rows apart."), ()
)
NAMES = ColumnsParameter(
    "names", Text("Column names from"), Text("Each of their values becomes a column."), ()
)
VALUES = ColumnParameter(
    "values",
    Text("Values from"),
    Text("The column that holds the numbers."),
    "",
    lambda column: isinstance(column, NumberColumn),
)
ROW_KEY = Guess(Role.GROUP, Text("it tells the rows apart, and measures nothing."))
# Different units must never share a column.
UNIT = re.compile(r"units?(?:[\W_].*)?|단위", re.IGNORECASE)
# Keys that were chosen by mistake can ask for a table of nearly nothing but gaps, and of any size.
MOST_EMPTY_CELLS = 20_000_000


def group_codes(columns: Sequence[Column]) -> Indices:
    """Number the combinations of these columns' values from 0, as they first appear. A gap is a value."""
    import pandas as pd

    def combined(first: Indices, second: Indices) -> Indices:
        return np.asarray(pd.factorize(first * (second.max() + 1) + second)[0])

    return reduce(combined, (pd.factorize(_cells(column), use_na_sentinel=False)[0] for column in columns))


def first_rows(codes: Indices) -> Indices:
    """Return where each of the `group_codes` first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def varies_within(column: Column, firsts: Indices) -> bool:
    """`firsts` holds, for each row, the first row of its group."""
    cells = _cells(column)
    return not np.array_equal(cells, cells[firsts], equal_nan=bool(column.missing))


def _cells(column: Column) -> Any:
    return column.values if isinstance(column, NumberColumn) else column.levels.codes


def _named(table: Table, names: Sequence[str]) -> list[Column]:
    """A+B means both, unless it is a column's name."""
    parts = (
        part for name in names or [""] for part in ([name] if find_column(table, name) else name.split("+"))
    )
    return list(dict.fromkeys(column_named(table, part) for part in parts))


class _ByKey(MergingStep):
    """Makes one row for each combination of the values of the columns ROWS."""

    def keys(self, table: Table) -> list[Column]:
        """Return the columns in which a row must have a value."""
        return _named(table, ROWS.of(self.values))

    @abstractmethod
    def merged(self, table: Table, codes: Indices, recipe: Recipe) -> Table:
        """Return a row for each code, from a table of the rows that take part."""

    def merged_ids(self, table: Table) -> Indices:
        from pandas.util import hash_array

        hashes = np.repeat(hash_array(np.array([type(self).__name__], object)), len(table))
        for key in _named(table, ROWS.of(self.values)):
            if isinstance(key, TextColumn):
                own = hash_array(np.array([*key.levels.names, ""], object), categorize=False)[
                    key.levels.codes
                ]
            else:
                own = hash_array(key.values + 0.0)
            hashes = hash_array(hashes ^ own)
        return np.asarray((hashes % MADE_ROW_IDS).astype(np.int64) + MADE_ROW_IDS)

    def apply(self, table: Table, recipe: Recipe) -> Table:
        keys, excluded = self.keys(table), recipe.excluded.mask(table.row_ids)
        keyless = ~excluded & np.logical_or.reduce([is_missing_in(key) for key in keys])
        if not len(rows := np.flatnonzero(~excluded & ~keyless)):
            raise InputError(
                Text("No row has a value in {names}.", names=listing([key.name for key in keys]))
            )
        used = with_rows(table, rows) if len(rows) < len(table) else table
        own = _named(used, ROWS.of(self.values))
        merged = self.merged(used, group_codes(own), recipe)
        numbered = [merged.by_id[key.id] for key in own if key.guess.role in (Role.VARIABLE, Role.GROUP)]
        guess = IDENTIFIER if len(own) == 1 else ROW_KEY
        merged = with_replaced(
            merged, [replace(c, guess=guess) for c in numbered if isinstance(c, NumberColumn)]
        )
        # What was said of cells that are gone still holds for the numbers made of them.
        notices = [
            replace(each, about=tuple({(key, None) for key, _ in each.about if key in merged.by_id}))
            for each in (*table.notices, *table.suggestions)
        ]
        merged = replace(
            merged,
            row_ids=self.merged_ids(merged),
            read_notices=(*notices, *_left_out(excluded, keyless)),
            edit_log=EditLog(),
        )
        return with_subject_and_time(guessed_again(merged))


def _left_out(excluded: Mask, keyless: Mask) -> list[Notice]:
    notices = []
    if count := int(np.count_nonzero(excluded)):
        what = Plural("{n:,} row excluded before merging", "{n:,} rows excluded before merging", count)
        restore = Remedy(Text("Bring them back"), recipe={"excluded": RowSet()})
        notices.append(Notice(what, Text("the fit was made without them, as you asked."), restore))
    if count := int(np.count_nonzero(keyless)):
        what = Plural("{n:,} row without a key left out", "{n:,} rows without a key left out", count)
        notices.append(Notice(what, Text("a cell that should say where it belongs is empty.")))
    return notices


def _first_of_each(table: Table, codes: Indices, columns: Sequence[Column]) -> Table:
    return with_rows(replace(table, columns=tuple(columns), blanked=BlankedCells()), first_rows(codes))


def _listed(columns: Sequence[Column], quote: Quote) -> str:
    return f"[{', '.join(quote(column.name) for column in columns)}]"


class Average(_ByKey):
    """Averages the numbers of replicates. Text stays where it is the same in all of them."""

    purpose = Text("Rows and columns")
    title, parameters = Text("average replicates"), (ROWS,)
    explanation = Text("Make one row of a sample that was measured several times.")

    def merged(self, table: Table, codes: Indices, recipe: Recipe) -> Table:
        import pandas as pd

        keys, firsts = self.keys(table), first_rows(codes)[codes]
        numeric = [c for c in table.columns if isinstance(c, NumberColumn) and c not in keys]
        texts = [c for c in table.columns if isinstance(c, TextColumn) and not varies_within(c, firsts)]
        first = _first_of_each(table, codes, list(dict.fromkeys([*keys, *texts])))
        made = dict(first.by_id)
        if numeric:
            store = np.array(pd.DataFrame(as_matrix(numeric), copy=False).groupby(codes).mean().T, order="C")
            ids, names = [c.id for c in numeric], [c.name for c in numeric]
            made |= zip(ids, number_columns(ids, names, store, [c.guess for c in numeric]), strict=True)
        return replace(first, columns=tuple(made[key] for key in table.by_id if key in made))

    def sentence(self) -> Text:
        return Text("Rows with the same {names} were averaged.", names=listing(ROWS.of(self.values)))

    def script(self, table: Table, quote: Quote) -> StepScript:
        keys = self.keys(table)
        lines = [
            f"keys = {_listed(keys, quote)}",
            "others = data.drop(columns=keys)",
            'how = {name: "mean" if others[name].dtype.kind in "fi" else "first" for name in others}',
            "data = data.groupby(keys, sort=False, as_index=False).agg(how)",
        ]
        return StepScript(lines, [key.name for key in keys])


class Pivot(_ByKey):
    """Spreads a long table. Columns that are constant within each new row stay."""

    purpose = Text("Rows and columns")
    title, parameters = Text("pivot a long table"), (ROWS, NAMES, VALUES)
    explanation = Text(
        "Give each variable a column of its own, where one column names it and another holds it."
    )

    @classmethod
    def parse(cls, text: str) -> Values:
        """Read a line of CSV, in which all but the last two are ROWS."""
        if len(parts := ROWS.parse(text)) < len(cls.parameters):
            raise ValueError(Text("give three columns, as in pivot=country,indicator,value"))
        return {ROWS.name: parts[:-2], NAMES.name: parts[-2:-1], VALUES.name: parts[-1]}

    @classmethod
    def text(cls, values: Values) -> str:
        return ROWS.text([*ROWS.of(values), "+".join(NAMES.of(values)), VALUES.of(values)])

    def keys(self, table: Table) -> list[Column]:
        return [*super().keys(table), *_named(table, NAMES.of(self.values))]

    def apply(self, table: Table, recipe: Recipe) -> Table:
        return with_notices(super().apply(table, recipe), *self._mixed_units(table, recipe))

    def _mixed_units(self, table: Table, recipe: Recipe) -> Iterator[Notice]:
        naming, own = _named(table, NAMES.of(self.values)), super().keys(table)
        # A unit that tells the rows apart is an experimental one.
        for unit in (c for c in table.columns if UNIT.fullmatch(c.name) and c not in own):
            rows = np.flatnonzero(~is_missing_in(unit) & ~recipe.excluded.mask(table.row_ids))
            rows = rows[np.unique(group_codes([*naming, unit])[rows], return_index=True)[1]]
            titles = Counter(", ".join(column.text(row) for column in naming) for row in rows.tolist())
            if mixed := [title for title, units in titles.items() if units > 1]:
                why = Text("{unit} differs within such a column, and no value was converted.", unit=unit.name)
                yield Notice(Text("Units are mixed in {names}", names=listing(mixed)), why)

    def merged(self, table: Table, codes: Indices, recipe: Recipe) -> Table:
        own, naming = super().keys(table), _named(table, NAMES.of(self.values))
        if not isinstance(value := column_named(table, VALUES.of(self.values)), NumberColumn):
            raise InputError(Text("{name} holds text, so it cannot be a variable.", name=shorten(value.name)))
        if len({*own, *naming, value}) <= len(own) + len(naming):
            raise InputError(Text("The rows, the names and the values need different columns."))
        places, length = group_codes(naming), int(codes.max()) + 1
        titles = [", ".join(column.text(row) for column in naming) for row in first_rows(places).tolist()]
        if len(titles) * length - len(table) > MOST_EMPTY_CELLS:
            message = Text(
                "{rows:,} rows by {n:,} columns would be nearly all gaps.", rows=length, n=len(titles)
            )
            raise InputError(message)
        cells = places * length + codes
        if np.bincount(cells).max() > 1:
            raise self._repeated(table, value, recipe)
        store = np.full((len(titles), length), np.nan)
        store.flat[cells] = value.values
        firsts, spent = first_rows(codes)[codes], {*own, *naming, value}
        constant = [c for c in table.columns if c not in spent and not varies_within(c, firsts)]
        first = _first_of_each(table, codes, [*own, *constant])
        titles = unique_names([*(column.name for column in first.columns), *titles])[len(first.columns) :]
        ids = made_ids(titles, table.by_id)
        # A cell such as <0.5 keeps its text, so that each new column can be judged by its own limit.
        if written := table.blanked.by_column(table.row_ids).get(value.id):
            rows, texts = written
            blanked = BlankedCells(np.array(ids)[places[rows]], self.merged_ids(table)[rows], texts)
            first = replace(first, blanked=blanked)
        # What is the same in every row goes last, so that the values are in sight.
        same = [c for c in first.columns[len(own) :] if not varies_within(c, np.zeros(length, np.intp))]
        made = number_columns(ids, titles, store)
        return replace(first, columns=(*(c for c in first.columns if c not in same), *made, *same))

    def _repeated(self, table: Table, value: Column, recipe: Recipe) -> InputError:
        keys = self.keys(table)
        pairs = group_codes(keys)
        row = int(first_rows(pairs)[np.bincount(pairs).argmax()])
        example = listing([key.text(row) for key in keys])
        firsts = first_rows(pairs)[pairs]
        others = [c for c in table.columns if c is not value and varies_within(c, firsts)]
        telling = [c for c in others if group_codes([*keys, c]).max() + 1 == len(table)]
        # A second measurement tells any two rows apart, but is no key.
        telling = [
            c for c in telling if c.guess.role is not Role.VARIABLE or len(c.levels.names) <= len(table) / 2
        ]
        averaging = StepSettings("average", {ROWS.name: [key.name for key in keys]})
        this = StepSettings("pivot", self.values)

        def instead(label: Text, *steps: StepSettings) -> Remedy:
            changed = (new for step in recipe.steps for new in (steps if step == this else [step]))
            return Remedy(label, recipe={"steps": tuple(changed)})

        if not telling:
            message = Text(
                "Several rows are for {example}, and no single column tells them apart.", example=example
            )
            return InputError(message, instead(Text("Average them"), averaging, this))
        message = Text(
            "Several rows are for {example}. They differ in {names}: filter on it, or add it to the rows.",
            example=example,
            names=listing([column.name for column in telling]),
        )
        wider = StepSettings("pivot", {**self.values, ROWS.name: [*ROWS.of(self.values), telling[0].name]})
        return InputError(
            message, instead(Text("Add {name} to the rows", name=shorten(telling[0].name)), wider)
        )

    def notice(self, table: Table) -> Notice:
        return Notice(Text("The long table is pivoted"), self.layout(), Remedy(Text("Keep it long")))

    def layout(self) -> Text:
        rows, names = listing(ROWS.of(self.values)), listing(NAMES.of(self.values))
        return Text("one row for each {rows}, and one column for each {names}.", rows=rows, names=names)

    def sentence(self) -> Text:
        return Text(
            "The values of {name} were pivoted to {layout}", name=VALUES.of(self.values), layout=self.layout()
        )

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        own, naming = super().keys(table), _named(table, NAMES.of(self.values))
        value, taken = column_named(table, VALUES.of(self.values)), {column.name for column in table.columns}
        if any(word in taken or quote(word) != repr(word) for c in naming for word in c.levels.names):
            return None  # the script would give these columns other names
        titles = [
            f"data[{quote(c.name)}]"
            + '.astype(float).astype(str).str.removesuffix(".0")' * isinstance(c, NumberColumn)
            for c in naming
        ]
        lines = [
            f"keys = {_listed(own, quote)}",
            f"data = data.dropna(subset=keys + {_listed(naming, quote)})",
            "names = " + ' + ", " + '.join(titles),
            f"wide = data.set_index([*keys, names.to_numpy()])[{quote(value.name)}].unstack()",
            "data = data.drop_duplicates(keys).join(wide[names.unique()], on=keys)",
        ]
        return StepScript(lines, [column.name for column in (*own, *naming, value)])
