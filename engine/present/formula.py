r"""Formulas, written in a small part of TeX's notation and read into a tree for the window to typeset.

Letters are italic and `_` and `^` attach scripts. The commands are \frac{a}{b}, \sqrt{a}, \sum, \bar{x},
\hat{x}, \text{upright words}, \mat{X} for a matrix, \mark{0}{a} for a highlight, \matrix{a & b; c & d},
\dots, \quad and \newline.
"-" subtracts, and "−" is the sign of a number. Users' own text never goes into a formula.
A lesson's author writes formulas too, so `parse` refuses whatever could not be typeset.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import floor, isfinite, log10
from typing import Literal

from engine.core.notices import InputError
from engine.core.text import Text, fixed, number, shorten

Kind = Literal["letter", "number", "word", "matrix", "operator", "relation", "symbol", "space", "break"]
_TOKEN = re.compile(r"\\text\{[^}]*\}|\\mat\{[^}]*\}|\\[a-z]+|−?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\S")
_ARGUMENTS = {r"\frac": 2, r"\sqrt": 1, r"\bar": 1, r"\hat": 1, r"\mark": 2, r"\sum": 0, r"\matrix": 1}
# Bounds the parser's recursion.
DEEPEST = 40


@dataclass(frozen=True)
class Atom:
    """A leaf of a formula: a letter, number, word or sign."""

    kind: Kind
    text: str


@dataclass(frozen=True)
class Command:
    """A command, such as frac or sqrt, with its arguments."""

    name: str
    arguments: tuple["Row", ...]


@dataclass(frozen=True)
class Scripted:
    """A base with a subscript, a superscript or both."""

    base: "Row"
    below: "Row" = ()
    above: "Row" = ()


Node = Atom | Command | Scripted
Row = tuple[Node, ...]


_NAMED = {r"\dots": Atom("symbol", "…"), r"\quad": Atom("space", " "), r"\newline": Atom("break", "; ")}
_MARKS = [(Atom("number", digit),) for digit in "0123"]


def parse(formula: str) -> Row:
    nodes = _row(tokens := _TOKEN.findall(formula)[::-1], 0)
    # A spare brace at the very end cuts nothing off.
    if set(tokens) - {"}"}:
        raise InputError(Text("This formula closes a brace that it never opened."))
    return nodes


def _row(tokens: list[str], depth: int) -> Row:
    nodes: list[Node] = []
    while tokens and tokens[-1] != "}":
        base, scripts = _group(tokens, depth), {}
        while tokens and tokens[-1] in ("_", "^"):
            side = "below" if tokens.pop() == "_" else "above"
            scripts[side] = _group(tokens, depth)
        nodes += [Scripted(base, **scripts)] if scripts else base
    return tuple(nodes)


def _group(tokens: list[str], depth: int) -> Row:
    if depth > DEEPEST:
        raise InputError(Text("That is nested too deeply."))
    token = tokens.pop() if tokens else "}"
    if token in _ARGUMENTS:
        return (_command(token[1:], tuple(_group(tokens, depth + 1) for _ in range(_ARGUMENTS[token]))),)
    if token not in ("{", "}"):
        return (_atom(token),)
    inner = _row(tokens, depth + 1)
    if token == "}" or not tokens:
        raise InputError(Text("This formula has an unclosed brace, or ends too soon."))
    tokens.pop()
    return inner


def _command(name: str, arguments: tuple[Row, ...]) -> Command:
    if name == "mark" and arguments[0] not in _MARKS:
        raise InputError(Text("The colour of a highlight is 0, 1, 2 or 3."))
    if name == "matrix" and not any(cells(arguments[0])):
        raise InputError(Text("A matrix in this formula has no entries."))
    return Command(name, arguments)


def _atom(token: str) -> Atom:
    if token.endswith("}"):
        return Atom("word" if token.startswith(r"\text") else "matrix", token[token.index("{") + 1 : -1])
    if token in _NAMED:
        return _NAMED[token]
    if token.startswith("\\"):
        raise InputError(Text("A formula has no command {name}.", name=shorten(token)))
    if token in ("+", "-", "×", "·"):
        return Atom("operator", token.replace("-", "−"))
    if token in ("=", "≈", "≤", "≥"):
        return Atom("relation", token)
    return Atom("number" if token[-1].isdigit() else "letter" if token.isalpha() else "symbol", token)


def cells(inside: Row) -> list[list[Row]]:
    """Split the inside of a matrix into its rows, and those into their cells."""
    return [_cut(line, "&") for line in _cut(inside, ";")]


def _cut(nodes: Row, separator: str) -> list[Row]:
    parts = groupby(nodes, lambda node: node == Atom("symbol", separator))
    return [tuple(part) for is_separator, part in parts if not is_separator]


def plain(nodes: Sequence[Node]) -> str:
    """Write a formula on one line, for screen readers and the clipboard."""
    return " ".join("".join(map(_plain, nodes)).split())


def _plain(node: Node) -> str:
    if isinstance(node, Atom):
        return f" {node.text} " if node.kind in ("operator", "relation") else node.text
    if isinstance(node, Scripted):
        scripts = zip("_^", (node.below, node.above), strict=True)
        return plain(node.base) + "".join(sign + _enclosed(script) for sign, script in scripts if script)
    if node.name == "frac":
        return " / ".join(map(_enclosed, node.arguments))
    if node.name == "sum":
        return "Σ"
    inner = plain(node.arguments[-1])
    if node.name == "matrix":
        return "[" + inner.replace("&", " ").replace(";", "; ") + "]"
    return {"sqrt": f"√({inner})", "bar": inner + "\u0304", "hat": inner + "\u0302", "mark": inner}[node.name]


def _enclosed(nodes: Row) -> str:
    text = plain(nodes)
    return f"({text})" if " " in text else text


def format_value(value: float, resolution: float | None = None) -> str:
    """Format with four decimals, or enough to show differences of size `resolution` (default |value|)."""
    resolution = resolution or abs(value)
    if not value or not isfinite(value):
        return number(value)
    if not (resolution >= 1e-9 and 1e-5 <= max(abs(value), resolution) < 1e13):
        return number(value, 4 + min(max(round(log10(abs(value) / resolution)), 0), 11))
    power = floor(log10(resolution))
    decimals = 3 - power if power < -1 else max(min(4, 5 - power), 0)
    return fixed(value, decimals)


def tex_number(text: str, enclosed: bool = False) -> str:
    """Convert a formatted number to formula notation. `enclosed` brackets one that a product could garble."""
    digits, _, power = text.partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    if power:
        digits += rf" × 10^{{{int(power.replace('−', '-'))}}}".replace("-", "−")
    return f"({digits})" if enclosed and (power or text.startswith("−")) else digits


def tex_marked(mark: int, text: str, enclosed: bool = False) -> str:
    """As `tex_number`, with a highlight."""
    return rf"\mark{{{mark}}}{{{tex_number(text, enclosed)}}}"


def tex_standardised(value: str, origin: float | None, spread: float | None, marks: tuple[int, int]) -> str:
    """Write (value − origin) / spread, without the part that is None."""
    if origin is not None:
        value += f" - {tex_marked(marks[0], format_value(origin, min(spread or 1, abs(origin))), True)}"
    return value if spread is None else rf"\frac{{{value}}}{{{tex_marked(marks[1], format_value(spread))}}}"
