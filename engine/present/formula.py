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
from typing import Literal

from engine.core.notices import InputError
from engine.core.text import Text, shorten

Kind = Literal["letter", "number", "word", "matrix", "operator", "relation", "symbol", "space", "break"]
_TOKEN = re.compile(r"\\text\{[^}]*\}|\\mat\{[^}]*\}|\\[a-z]+|−?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\S")
_ARGUMENTS = {r"\frac": 2, r"\sqrt": 1, r"\bar": 1, r"\hat": 1, r"\mark": 2, r"\sum": 0, r"\matrix": 1}
DEEPEST = 40


@dataclass(frozen=True)
class Atom:
    kind: Kind
    text: str


@dataclass(frozen=True)
class Command:
    name: str
    arguments: tuple["Row", ...]


@dataclass(frozen=True)
class Scripted:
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
    if token in ("=", "≈"):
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
