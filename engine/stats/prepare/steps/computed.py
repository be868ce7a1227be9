"""The steps `filter`, `derive` and `split`, which work on each row by itself."""

import re
from dataclasses import replace
from typing import Self

import numpy as np

from engine.core.notices import InputError, Notice, Remedy
from engine.core.parameters import ColumnParameter, ExpressionParameter, TextParameter
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import ADDED_GROUP, made_ids, new_column, with_notices, with_replaced, with_rows
from engine.core.table import BlankedCells, Column, Levels, Table, TextColumn, unique_names
from engine.core.text import Plural, Text, shorten
from engine.io.sample_names import FILE_PARTS, replicate_groups
from engine.stats.prepare.steps.base import Quote, StepScript, TableStep
from engine.stats.prepare.steps.formulas import KNOWN, Evaluation, find_column, no_column

CONDITION = ExpressionParameter(
    "condition",
    Text("Keep rows where"),
    Text('A condition, such as region == "Asia" and gdp > 1e9.'),
    "",
    True,
)
NAME = TextParameter(
    "name", Text("Name"), Text("The new column's name. A column of that name is replaced."), ""
)
FORMULA = ExpressionParameter(
    "formula", Text("Formula"), Text("Its value in each row, such as gdp / population."), ""
)
NAMES = ColumnParameter(
    "column",
    Text("Column"),
    Text("The column of names, such as ctrl_day2_1."),
    "",
    lambda column: isinstance(column, TextColumn),
)
# A name's parts lie between separators; without any, a number at its end is a part too, as in WT2.
_SEPARATORS, _BEFORE_NUMBER = r"[\s_.:;|/-]+", r"(?<=\D)(?=\d+$)"
_MOST_PARTS = 12


def column_named(table: Table, name: str) -> Column:
    if not name:
        raise InputError(Text("Choose its columns."))
    if (column := find_column(table, name)) is None:
        raise InputError(no_column(table, name))
    return column


class Filter(TableStep):
    """Keeps the rows where a condition holds."""

    purpose = Text("Rows and columns")
    title, parameters = Text("filter rows"), (CONDITION,)
    explanation = Text("Analyse only the rows that meet a condition.")

    def apply(self, table: Table, recipe: Recipe) -> Table:
        holds = Evaluation(CONDITION.of(self.values), table).condition()
        if not len(rows := np.flatnonzero(holds == 1)):
            raise InputError(Text("No row meets the condition."))
        table = with_rows(table, rows) if len(rows) < len(table) else table
        if unknown := int(np.count_nonzero(np.isnan(holds))):
            what = Plural("{n:,} row with a gap filtered out", "{n:,} rows with gaps filtered out", unknown)
            why = Text("a missing value meets no condition. Add “or missing(name)” to keep such rows.")
            return with_notices(table, Notice(what, why))
        return table

    def notice(self, table: Table) -> Notice:
        why = Text("the filter is on the Prepare page; the table has {n:,} rows without it.", n=len(table))
        return Notice(Text("Rows are filtered"), why, Remedy(Text("Remove the filter")))

    def sentence(self) -> Text:
        return Text("Only the rows where {condition} were kept.", condition=CONDITION.of(self.values))

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        found = Evaluation(CONDITION.of(self.values), table, quote)
        lines = [KNOWN, f"data = data[({found.value.code}).fillna(False)]"]
        return StepScript(lines, found.needs) if found.has_code else None


class Derive(TableStep):
    """Adds a column that a formula computes. A condition or a text makes a group."""

    purpose = Text("Rows and columns")
    title, parameters, separator = Text("add a column"), (NAME, FORMULA), "="
    explanation = Text("Compute a ratio, a sum or a group from other columns.")

    @property
    def _name(self) -> str:
        return NAME.of(self.values).strip().strip("`")

    def apply(self, table: Table, recipe: Recipe) -> Table:
        if not self._name or not FORMULA.of(self.values):
            raise InputError(Text("Give a name and a formula, as in derive=ratio=a/b."))
        found = Evaluation(FORMULA.of(self.values), table)
        column = new_column(self._name, found.levels() if found.value.kind == "text" else found.numbers())
        if column.missing == len(table):
            raise InputError(Text("The formula has no value in any row."))
        column = replace(column, guess=ADDED_GROUP) if found.value.kind == "condition" else column
        if old := next((each for each in table.columns if each.name == self._name), None):
            blanked: BlankedCells = table.blanked.where(table.blanked.column_ids != old.id)
            return replace(with_replaced(table, [replace(column, id=old.id)]), blanked=blanked)
        return _with_made(table, [column])

    def sentence(self) -> Text:
        formula = FORMULA.of(self.values).strip()
        return Text("The column {name} was computed as {formula}.", name=self._name, formula=formula)

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        found = Evaluation(FORMULA.of(self.values), table, quote)
        code = found.value.code if found.value.kind == "text" else f"known({found.value.code}).astype(float)"
        needs = found.needs | {column.name for column in table.columns if column.name == self._name}
        return StepScript([KNOWN, f"data[{quote(self._name)}] = {code}"], needs) if found.has_code else None


class Split(TableStep):
    """Makes a group of each part in which names such as ctrl_day2_1 both differ and repeat."""

    purpose = Text("Rows and columns")
    title, parameters = Text("groups from names"), (NAMES,)
    explanation = Text("Colour the rows by the parts of names such as ctrl_day2_1.")

    def _column(self, table: Table) -> TextColumn:
        if not isinstance(column := column_named(table, NAMES.of(self.values)), TextColumn):
            raise InputError(Text("{name} holds numbers, which have no parts.", name=shorten(column.name)))
        return column

    def bound(self, table: Table, recipe: Recipe) -> Self:
        """Settle which parts are groups. Names with unequal numbers of parts only lose their replicate's."""
        labels = (c.name for c in table.with_role(recipe, Role.LABEL) if isinstance(c, TextColumn))
        step = replace(self, values={NAMES.name: NAMES.of(self.values) or next(labels, "")})
        column = step._column(table)
        names = [FILE_PARTS.sub("", name) for name in column.levels.names]
        pattern = _SEPARATORS if any(map(re.compile(_SEPARATORS).search, names)) else _BEFORE_NUMBER
        parts, places = list(map(re.compile(pattern).split, names)), []
        if len(set(map(len, parts))) == 1 and len(parts[0]) > 1:
            counts = [len(set(words)) for words in zip(*parts, strict=True)][:_MOST_PARTS]
            places = [place for place, count in enumerate(counts) if 1 < count < len(table)]
        if not places and replicate_groups(column.levels.names) is None:
            raise InputError(Text("No part of the names in {name} makes groups.", name=shorten(column.name)))
        return replace(self, values={NAMES.name: column.name, "pattern": pattern, "places": places})

    def _titles(self, table: Table) -> list[str]:
        titles = [f"{NAMES.of(self.values)} {place + 1}" for place in self.values["places"] or [0]]
        return unique_names([*(column.name for column in table.columns), *titles])[-len(titles) :]

    def apply(self, table: Table, recipe: Recipe) -> Table:
        levels, split = self._column(table).levels, re.compile(self.values["pattern"]).split
        parts = [split(FILE_PARTS.sub("", name)) for name in levels.names]
        groups = [_levels_of(["".join(own[at : at + 1]) for own in parts]) for at in self.values["places"]]
        groups = groups or [replicate_groups(levels.names) or _levels_of(list(levels.names))]
        spread = (Levels(np.append(g.codes, -1).astype(np.int32)[levels.codes], g.names) for g in groups)
        return _with_made(table, list(map(new_column, self._titles(table), spread)))

    def sentence(self) -> Text:
        if not (name := NAMES.of(self.values)):
            return Text("Groups were taken from the parts of the rows' names.")
        return Text("Groups were taken from the parts of {name}.", name=name)

    def script(self, table: Table, quote: Quote) -> StepScript | None:
        column = self._column(table)
        if not self.values["places"] or any(quote(name) != repr(name) for name in column.levels.names):
            return None
        lines = [
            f"file_parts = {'(?i)' + FILE_PARTS.pattern!r}",
            f'names = data[{quote(column.name)}].str.replace(file_parts, "", regex=True)',
            f"parts = names.str.split({self.values['pattern']!r}, regex=True)",
        ]
        pairs = zip(self._titles(table), self.values["places"], strict=True)
        return StepScript(
            [*lines, *(f"data[{quote(t)}] = parts.str[{at}]" for t, at in pairs)], [column.name]
        )


def _levels_of(words: list[str]) -> Levels:
    codes = {word: code for code, word in enumerate(dict.fromkeys(filter(None, words)))}
    return Levels(np.array([codes.get(word, -1) for word in words], np.int32), list(codes))


def _with_made(table: Table, columns: list[Column]) -> Table:
    ids = made_ids([column.name for column in columns], table.by_id)
    added = (replace(column, id=key) for column, key in zip(columns, ids, strict=True))
    return replace(table, columns=(*table.columns, *added))
