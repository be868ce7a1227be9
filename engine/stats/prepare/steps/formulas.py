"""The formulas of filters and derived columns, worked out on whole columns and written as pandas code.

A condition is 1, 0, or NaN where a gap leaves it unknown: the three-valued logic of SQL and R.
"""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import reduce
from typing import Any, Literal

import numpy as np

from engine.core.arrays import Vector
from engine.core.expressions import OPERATORS, FormulaError
from engine.core.table import Column, Levels, NumberColumn, Table, TextColumn, without_unused
from engine.core.text import Text, shorten
from engine.io.cells.dates import dates_of
from engine.stats.prepare.steps.base import Quote
from engine.stats.prepare.steps.formula_syntax import ParsedFormula, quoted

Kind = Literal["number", "condition", "text"]
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Mod: "%"}
_COMPARISONS: dict[type[ast.AST], tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
# By their names in NumPy.
_OF_A_NUMBER = {"ln": "log"} | {
    name: name
    for name in [
        "log",
        "log2",
        "log10",
        "log1p",
        "exp",
        "sqrt",
        "abs",
        "round",
        "floor",
        "ceil",
        "sin",
        "cos",
        "tan",
    ]
}
_OF_SEVERAL = {"min": "minimum", "max": "maximum", "sum": "add", "mean": "add"}
_OF_TEXT = {"contains": str.__contains__, "startswith": str.startswith, "endswith": str.endswith}
_OF_A_DATE = ("year", "month", "day")
FUNCTIONS = (*_OF_A_NUMBER, *_OF_SEVERAL, *_OF_TEXT, *_OF_A_DATE, "missing", "where")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
# Nobody scrolls through more names than this: typing on is quicker.
MOST_COMPLETIONS = 200
_WORD_BEFORE = re.compile(r"`[^`]*$|[^\W\d][\w.]*$|$")
# For the script. In this type, comparisons with a gap are unknown.
KNOWN = """def known(x):
    return pd.Series(x, data.index, float).replace([np.inf, -np.inf], np.nan).astype("Float64")
"""


@dataclass(frozen=True, eq=False)
class Value:
    """What a part of a formula comes to, for each row or for all alike, and the code that computes it."""

    kind: Kind
    # Numbers; or for text, positions in `names`, with -1 for a gap.
    cells: Any
    code: str
    names: Sequence[str] = ()
    column: TextColumn | None = None

    @property
    def gaps(self) -> Any:
        return self.cells < 0 if self.kind == "text" else ~np.isfinite(self.cells)

    def each(self, by_name: Any) -> Any:
        """Spread a number for each of a text's names over the rows."""
        return np.append(np.asarray(by_name, float), np.nan)[self.cells]


class Evaluation:
    """A formula worked out on a table."""

    def __init__(self, text: str, table: Table, quote: Quote = repr) -> None:
        self._formula, self._table, self._quote = ParsedFormula(text), table, quote
        # The columns that it reads, and whether its code would give the same from data.csv.
        self.needs, self.has_code = set[str](), True
        try:
            with np.errstate(all="ignore"):
                self.value = self._value(self._formula.tree)
        except RecursionError:
            raise FormulaError(Text("The formula is nested too deeply."), 0, len(text)) from None

    def numbers(self) -> Vector:
        """Return it for each row. What is undefined, such as 1/0, is a gap."""
        return np.broadcast_to(np.where(self.value.gaps, np.nan, self.value.cells), len(self._table))

    def levels(self) -> Levels:
        return without_unused(Levels(np.broadcast_to(self.value.cells, len(self._table)), self.value.names))

    def condition(self) -> Vector:
        self._as("condition", self._formula.tree, self.value)
        return self.numbers()

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(str()):
                text = self._formula.word(node)
                return Value("text", np.int32(0), self._quote(text), [text])
            case ast.Constant(int() | float()):
                return _number(np.float64(self._formula.word(node)), "")
            case ast.Name():
                return self._column(node)
            case ast.UnaryOp(ast.Not(), operand):
                value = self._as("condition", operand)
                return Value("condition", 1 - value.cells, f"(~{value.code})")
            case ast.UnaryOp(sign, operand):
                value = self._as("number", operand)
                return _number(-value.cells, f"(-{value.code})") if isinstance(sign, ast.USub) else value
            case ast.BinOp(left, how, right):
                a, b = self._as("number", left), self._as("number", right)
                return _number(
                    OPERATORS[type(how)](a.cells, b.cells), f"({a.code} {_ARITHMETIC[type(how)]} {b.code})"
                )
            case ast.BoolOp(how, parts):
                return _joined([self._as("condition", part) for part in parts], isinstance(how, ast.And))
            case ast.Compare(left, hows, rights):
                pairs = zip([left, *rights], hows, rights, strict=False)
                return _joined([self._compared(*pair) for pair in pairs], True)
            case ast.Call(ast.Name() as name, arguments):
                return self._called(node, name, arguments)
        raise self._formula.meaningless(node)

    def _as(self, kind: Kind, node: ast.expr, value: Value | None = None) -> Value:
        value = value or self._value(node)
        if value.kind == kind:
            return value
        if (kind, value.kind) == ("number", "condition"):
            return Value("number", value.cells, f"({value.code}).astype(float)")
        part = self._formula.part(node)
        messages = {
            "number": Text("{part} is text, where a number is needed.", part=part),
            "text": Text("{part} is not text. Text is written in quotes.", part=part),
            "condition": Text("{part} is not a condition: compare it with something.", part=part),
        }
        raise self._formula.error(node, messages[kind])

    def _column(self, node: ast.Name) -> Value:
        name = self._formula.word(node)
        if (column := find_column(self._table, name)) is None:
            raise self._formula.error(node, no_column(self._table, name, quoted))
        self.needs.add(column.name)
        code = f"data[{self._quote(column.name)}]"
        if isinstance(column, NumberColumn):
            return Value("number", column.values, f"{code}.astype(float)")
        return Value("text", column.levels.codes, f'{code}.astype("string")', column.levels.names, column)

    def _compared(self, left: ast.expr, how: ast.cmpop, right: ast.expr) -> Value:
        a = self._value(left)
        if isinstance(how, ast.In | ast.NotIn):
            found = self._among(a, right)
            return (
                Value("condition", 1 - found.cells, f"(~{found.code})") if type(how) is ast.NotIn else found
            )
        (sign, compare), b = _COMPARISONS[type(how)], self._value(right)
        if a.kind != "text":
            a, b = (_nullable(self._as("number", *pair)) for pair in ((left, a), (right, b)))
        elif (b := self._as("text", right, b)) and (_dates(a) is not None or _dates(b) is not None):
            a, b = self._instants(left, a), self._instants(right, b)
        else:
            if not (np.ndim(a.cells) or np.ndim(b.cells)):
                raise self._formula.error(left, Text("A column's name goes between backticks, not quotes."))
            if sign in ("==", "!=") and not np.ndim(b.cells):
                ranks = {b.names[0]: 0}
            else:
                # The apostrophe that guards a cell of data.csv would change its place in the order.
                self._require_plain([*a.names, *b.names])
                ranks = {name: rank for rank, name in enumerate(sorted({*a.names, *b.names}))}
            a, b = (Value("number", v.each([ranks.get(n, 1) for n in v.names]), v.code) for v in (a, b))
        cells = np.where(a.gaps | b.gaps, np.nan, compare(a.cells, b.cells))
        return Value("condition", cells, f"({a.code} {sign} {b.code})")

    def _among(self, value: Value, node: ast.expr) -> Value:
        items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
        members = [self._as("text" if value.kind == "text" else "number", item) for item in items]
        if varying := [item for item, member in zip(items, members, strict=True) if np.ndim(member.cells)]:
            raise self._formula.error(varying[0], Text("After “in” comes a list of values, such as [1, 2]."))
        if value.kind == "text":
            wanted = {member.names[0] for member in members}
            cells = value.each([name in wanted for name in value.names])
            self.has_code &= bool(np.ndim(cells))
        else:
            cells = np.where(value.gaps, np.nan, np.isin(value.cells, [member.cells for member in members]))
            value = _nullable(value)
        listed = ", ".join(member.code for member in members)
        code = f'{value.code}.isin([{listed}]).astype("boolean").mask({value.code}.isna())'
        return Value("condition", cells, code)

    def _instants(self, node: ast.expr, value: Value) -> Value:
        """Return dates as seconds since 1970."""
        seconds = _dates(value)
        if not np.ndim(value.cells) and _ISO_DATE.fullmatch(value.names[0]):
            seconds = dates_of(Levels(np.zeros(1, np.int32), value.names))
        if seconds is None:
            message = Text('{part} is not a date. Write one as "2024-01-31".', part=self._formula.part(node))
            raise self._formula.error(node, message)
        self.has_code &= all(map(_ISO_DATE.fullmatch, value.names))
        dates = f'pd.to_datetime(pd.Series({value.code}, data.index), format="ISO8601")'
        return Value("number", value.each(seconds), f"known(({dates} - pd.Timestamp(0)).dt.total_seconds())")

    def _called(self, node: ast.expr, called: ast.Name, arguments: list[ast.expr]) -> Value:
        name = self._formula.word(called).lower()
        match name, arguments:
            case "round", [x, ast.Constant(int()) as digits]:
                value, places = self._as("number", x), min(int(self._formula.word(digits)), 15)
                return _number(np.round(value.cells, places), f"np.round({value.code}, {places})")
            case _, [x] if name in _OF_A_NUMBER:
                value, function = self._as("number", x), _OF_A_NUMBER[name]
                return _number(getattr(np, function)(value.cells), f"np.{function}({value.code})")
            case _, [_, _, *_] if name in _OF_SEVERAL:
                values, function = [self._as("number", x) for x in arguments], _OF_SEVERAL[name]
                cells = reduce(getattr(np, function), (value.cells for value in values))
                code = reduce(lambda a, b: f"np.{function}({a}, {b})", (value.code for value in values))
                count = len(values)
                return (
                    _number(cells / count, f"({code} / {count})") if name == "mean" else _number(cells, code)
                )
            case _, [x, ast.Constant(str()) as piece] if name in _OF_TEXT:
                value, text = self._as("text", x), self._formula.word(piece)
                self._require_plain(value.names)
                self.has_code &= bool(np.ndim(value.cells))
                code = f"{value.code}.str.{name}({text!r}{', regex=False' * (name == 'contains')})"
                return Value("condition", value.each([_OF_TEXT[name](n, text) for n in value.names]), code)
            case _, [x] if name in _OF_A_DATE:
                import pandas as pd

                value = self._instants(x, self._as("text", x))
                dates = pd.to_datetime(np.atleast_1d(value.cells), unit="s")
                code = f'pd.to_datetime({value.code}.astype(float), unit="s").dt.{name}.astype(float)'
                return Value("number", np.asarray(getattr(dates, name), float), code)
            case "missing", [x]:
                value = self._value(x)
                tested = _nullable(value).code if value.kind == "number" else value.code
                return Value(
                    "condition", value.gaps * 1.0, f'pd.Series(pd.isna({tested}), data.index, "boolean")'
                )
            case "where", [test, yes, no]:
                return self._chosen(self._as("condition", test), yes, no)
        if name in FUNCTIONS:
            raise self._formula.error(node, Text("{name}() does not take these arguments.", name=name))
        [nearest] = get_close_matches(name, FUNCTIONS, 1, 0)
        message = Text(
            "There is no function “{name}”. The nearest is {nearest}.", name=shorten(name), nearest=nearest
        )
        raise self._formula.error(called, message)

    def _chosen(self, test: Value, yes: ast.expr, no: ast.expr) -> Value:
        a = self._value(yes)
        kind: Kind = "text" if a.kind == "text" else "number"
        a, b = self._as(kind, yes, a), self._as(kind, no)
        dtype = '"string"' if kind == "text" else "float"
        code = f"pd.Series({a.code}, data.index, {dtype}).where({test.code}.fillna(False), {b.code})"
        cells, names = (a.cells, b.cells), list(dict.fromkeys([*a.names, *b.names]))
        if kind == "text":
            places = {name: place for place, name in enumerate(names)}
            cells = tuple(np.array([*map(places.get, v.names), -1])[v.cells] for v in (a, b))
        chosen = np.where(test.gaps, -1 if kind == "text" else np.nan, np.where(test.cells == 1, *cells))
        return Value(kind, chosen, f"{code}.mask({test.code}.isna())", names)

    def _require_plain(self, names: Sequence[str]) -> None:
        self.has_code &= self._quote is repr or all(self._quote(name) == repr(name) for name in names)


def _number(cells: Any, code: str) -> Value:
    """A constant is written as its value."""
    if np.ndim(cells):
        return Value("number", cells, code)
    if not np.isfinite(cells):
        return Value("number", np.float64(np.nan), "np.nan")
    return Value("number", cells, f"({float(cells)!r})" if np.signbit(cells) else repr(float(cells)))


def _nullable(value: Value) -> Value:
    return replace(value, code=f"known({value.code})")


def _dates(value: Value) -> Vector | None:
    return dates_of(value.column.levels) if value.column else None


def _joined(parts: Sequence[Value], is_and: bool) -> Value:
    """One false part settles "and", and one true part "or", whatever is unknown."""
    if len(parts) == 1:
        return parts[0]
    settling = float(not is_and)
    settled = reduce(np.logical_or, (part.cells == settling for part in parts))
    cells = np.where(settled, settling, reduce(np.minimum, (part.cells for part in parts)))
    return Value("condition", cells, f"({(' & ' if is_and else ' | ').join(part.code for part in parts)})")


def find_column(table: Table, name: str) -> Column | None:
    """Where no name is the same, one may differ in case and spacing."""
    if exact := next((column for column in table.columns if column.name == name), None):
        return exact
    loose = "".join(name.casefold().split())
    alike = [column for column in table.columns if "".join(column.name.casefold().split()) == loose]
    return alike[0] if len(alike) == 1 else None


def no_column(table: Table, name: str, write: Callable[[str], str] = str) -> Text:
    if write is quoted and any(isinstance(c, TextColumn) and name in c.levels.names for c in table.columns):
        return Text('There is no column “{name}”. Text is written in quotes: "{name}".', name=shorten(name))
    names = {column.name.casefold(): column.name for column in table.columns}
    nearest = write(shorten(names[get_close_matches(name.casefold(), names, 1, 0)[0]]))
    return Text("There is no column “{name}”. The nearest is {nearest}.", name=shorten(name), nearest=nearest)


def count_rows(table: Table, condition: str) -> int:
    """Return how many rows a filter would keep."""
    return int(np.count_nonzero(Evaluation(condition, table).condition() == 1))


def completions(table: Table, text: str, cursor: int) -> tuple[int, list[str]]:
    """Return where the name before the cursor starts, and the columns and functions that could replace it."""
    # Whole quotations are blanked, so that only an open one is seen.
    before = re.sub(r"""`[^`]*`|"[^"]*"|'[^']*'""", lambda found: " " * len(found[0]), text[:cursor])
    found = _WORD_BEFORE.search(before)
    assert found is not None
    if {'"', "'"} & set(before[: found.start()]):
        return cursor, []
    typed = found[0].lstrip("`").casefold()
    names = [column.name for column in table.columns if typed in column.name.casefold()]
    names.sort(key=lambda name: not name.casefold().startswith(typed))
    functions = [f"{name}(" for name in FUNCTIONS if found[0] and name.startswith(found[0])]
    return found.start(), [*map(quoted, names[:MOST_COMPLETIONS]), *functions]
