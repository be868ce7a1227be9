r"""Formulas, written in a small part of TeX's notation and read into a tree for the window to typeset.

Letters are italic and `_` and `^` attach scripts. The commands are \frac{a}{b}, \sqrt{a}, \sum, \bar{x},
\hat{x}, \text{upright words}, \mat{X} for a matrix, \mark{0}{a} for a highlight, \matrix{a & b; c & d},
\dots, \quad and \newline.
"-" subtracts, and "−" is the sign of a number. Users' own text never goes into a formula.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

Kind = Literal["letter", "number", "word", "matrix", "operator", "relation", "symbol", "space", "break"]
_TOKEN = re.compile(r"\\text\{[^}]*\}|\\mat\{[^}]*\}|\\[a-z]+|−?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\S")
_ARGUMENTS = {r"\frac": 2, r"\sqrt": 1, r"\bar": 1, r"\hat": 1, r"\mark": 2, r"\sum": 0, r"\matrix": 1}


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


def parse(formula: str) -> Row:
    return _row(_TOKEN.findall(formula)[::-1])


def _row(tokens: list[str]) -> Row:
    nodes: list[Node] = []
    while tokens and tokens[-1] != "}":
        base, scripts = _group(tokens), {}
        while tokens and tokens[-1] in ("_", "^"):
            side = "below" if tokens.pop() == "_" else "above"
            scripts[side] = _group(tokens)
        nodes += [Scripted(base, **scripts)] if scripts else base
    return tuple(nodes)


def _group(tokens: list[str]) -> Row:
    token = tokens.pop()
    if token == "{":
        inner = _row(tokens)
        tokens.pop()
        return inner
    if token in _ARGUMENTS:
        return (Command(token[1:], tuple(_group(tokens) for _ in range(_ARGUMENTS[token]))),)
    return (_atom(token),)


def _atom(token: str) -> Atom:
    if token.endswith("}"):
        return Atom("word" if token.startswith(r"\text") else "matrix", token[token.index("{") + 1 : -1])
    if token.startswith("\\"):
        return {
            r"\dots": Atom("symbol", "…"),
            r"\quad": Atom("space", " "),
            r"\newline": Atom("break", "; "),
        }[token]
    if token in ("+", "-", "×"):
        return Atom("operator", token.replace("-", "−"))
    if token in ("=", "≈"):
        return Atom("relation", token)
    return Atom("number" if token[-1].isdigit() else "letter" if token.isalpha() else "symbol", token)


def cut(nodes: Row, separator: str) -> list[Row]:
    """Split the inside of a matrix into its rows, or a row into its cells."""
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
