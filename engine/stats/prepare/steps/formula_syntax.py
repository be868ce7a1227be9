"""How formulas about a table are written: names in backticks, text in quotes, and simple conditions."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.expressions import FormulaError, parse_expression
from engine.core.table import exact_text
from engine.core.text import Text, shorten

_NAME = r"[^\W\d][\w.]*"
# Within quotes or backticks, the mark itself is doubled.
_TOKEN = re.compile(
    rf"""(?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”)|(?P<name>`(?:[^`]|``)*`|{_NAME})"""
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|[<>=!]=|<>|\*\*|&&|\|\||\S"
)
_KEYWORDS = ("and", "or", "not", "in")
# Each sign that a formula may have, as Python writes it.
_SIGNS = {
    sign: sign
    for sign in (
        *_KEYWORDS,
        *["(", ")", "[", "]", ",", "+", "-", "*", "/", "%", "**", "<", "<=", ">", ">=", "==", "!="],
    )
} | {
    **dict.fromkeys(("&", "&&"), "and"),
    **dict.fromkeys(("|", "||"), "or"),
    **dict.fromkeys(("<>", "≠"), "!="),
    "!": "not",
    "=": "==",
    "^": "**",
    "≤": "<=",
    "≥": ">=",
    "−": "-",
    "×": "*",
}


class ParsedFormula:
    """A formula's syntax tree. Names, text and numbers are parsed as stand-ins, and read back by `word`."""

    def __init__(self, text: str) -> None:
        self._text, plain = text, ""
        # For each character of what is parsed, the token that it stands for.
        self._tokens: list[re.Match[str]] = []
        for token in _TOKEN.finditer(text):
            stand_in = (
                "0"
                if token[0].isdecimal()
                else {"text": "''", "name": "_", "number": ".0"}.get(token.lastgroup or "")
            )
            if (written := _SIGNS.get(token[0].lower(), stand_in)) is None:
                problem = Text("“{part}” has no meaning in a formula.", part=token[0])
                unclosed = Text("The quotation is not closed.")
                raise _placed(unclosed if token[0] in "\"'`“" else problem, *token.span())
            if stand_in and written == stand_in and plain[-2:-1] in ("_", "0", "'"):
                message = Text(
                    "An operator is missing. A name with spaces goes between backticks: `like this`."
                )
                raise _placed(message, self._tokens[-1].start(), token.end())
            plain += written + " "
            self._tokens += [token] * (len(written) + 1)
        if not plain:
            raise FormulaError(Text("The formula is empty."), 0, 0)
        try:
            self.tree = parse_expression(plain)
        except FormulaError as error:
            last = self._tokens[min(error.start, len(plain) - 1)]
            raise _placed(Text("The formula is incomplete or out of order here."), *last.span()) from None

    def word(self, node: ast.expr) -> str:
        """Return the name, text or number that a leaf stands for."""
        word = self._tokens[node.col_offset][0]
        return word[1:-1].replace(2 * word[0], word[0]) if word[0] in "\"'`“" else word

    def part(self, node: ast.expr) -> str:
        return shorten(self._text[slice(*self._span(node))])

    def error(self, node: ast.expr, message: Text) -> FormulaError:
        return _placed(message, *self._span(node))

    def meaningless(self, node: ast.expr) -> FormulaError:
        return self.error(node, Text("“{part}” has no meaning in a formula.", part=self.part(node)))

    def _span(self, node: ast.expr) -> tuple[int, int]:
        return self._tokens[node.col_offset].start(), self._tokens[(node.end_col_offset or 1) - 1].end()


def _placed(message: Text, start: int, end: int) -> FormulaError:
    return FormulaError(Text("At character {n}: {cause}", n=start + 1, cause=message), start, end)


def quoted(name: str) -> str:
    """Write a column's name as a formula needs it."""
    is_plain = re.fullmatch(_NAME, name) and name.lower() not in _KEYWORDS
    return name if is_plain else "`" + name.replace("`", "``") + "`"


OPERATORS = {
    "==": Text("is"),
    "!=": Text("is not"),
    "<": Text("is less than"),
    "<=": Text("is at most"),
    ">": Text("is more than"),
    ">=": Text("is at least"),
    "in": Text("is one of"),
    "not in": Text("is none of"),
    "contains": Text("contains"),
    "missing": Text("is missing"),
    "not missing": Text("is not missing"),
}


@dataclass(frozen=True)
class Condition:
    """A condition that can be built by point and click. Its operator is a key of OPERATORS."""

    column: str
    operator: str
    values: tuple[str | float, ...] = ()

    def __str__(self) -> str:
        name = quoted(self.column)
        listed = ", ".join(
            '"' + value.replace('"', '""') + '"' if isinstance(value, str) else exact_text(float(value))
            for value in self.values
        )
        if self.operator.endswith("missing"):
            return f"{self.operator}({name})"
        if self.operator == "contains":
            return f"contains({name}, {listed})"
        return f"{name} {self.operator} " + (f"[{listed}]" if self.operator.endswith("in") else listed)


def conditions_text(conditions: Sequence[Condition]) -> str:
    return " and ".join(map(str, conditions))


def conditions_of(text: str) -> list[Condition] | None:
    """Read what `conditions_text` writes. Any other formula gives None."""
    try:
        formula = ParsedFormula(text)
        is_and = isinstance(tree := formula.tree, ast.BoolOp) and isinstance(tree.op, ast.And)
        return [_condition(formula, part) for part in (getattr(tree, "values", []) if is_and else [tree])]
    except FormulaError:
        return None if text.strip() else []


_OPERATOR_OF = dict(
    zip((ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn), OPERATORS, strict=False)
)


def _condition(formula: ParsedFormula, node: ast.expr) -> Condition:
    word = formula.word
    match node:
        case ast.Compare(
            ast.Name() as name, [ast.In() | ast.NotIn() as how], [ast.List(items) | ast.Tuple(items)]
        ):
            return Condition(word(name), _OPERATOR_OF[type(how)], tuple(_literal(formula, i) for i in items))
        case ast.Compare(ast.Name() as name, [how], [value]):
            return Condition(word(name), _OPERATOR_OF[type(how)], (_literal(formula, value),))
        case ast.Call(called, [ast.Name() as name, value]) if word(called) == "contains":
            return Condition(word(name), "contains", (_literal(formula, value),))
        case ast.Call(called, [ast.Name() as name]) if word(called) == "missing":
            return Condition(word(name), "missing")
        case ast.UnaryOp(ast.Not(), ast.Call(called, [ast.Name() as name])) if word(called) == "missing":
            return Condition(word(name), "not missing")
    raise formula.meaningless(node)


def _literal(formula: ParsedFormula, node: ast.expr) -> str | float:
    match node:
        case ast.Constant(value):
            return formula.word(node) if isinstance(value, str) else float(formula.word(node))
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return -float(formula.word(number))
    raise formula.meaningless(node)
