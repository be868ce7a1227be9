"""A whitelist parser for the formulas that users write, such as `sqrt(x) > 2 and region == "Asia"`.

Python's parser builds the syntax tree, but nothing is compiled or run: each caller interprets the tree.
"""

import ast
from functools import lru_cache

import numpy as np

from engine.core.notices import InputError
from engine.core.text import Text, shorten

# In characters. It bounds the time and the recursion that parsing can take.
MAX_LENGTH = 1000
OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.MatMult: np.matmul,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_SPELLINGS = str.maketrans({"^": "**", "−": "-", "×": "*", "\n": " "})


class FormulaError(InputError):
    """A mistake in a formula, with the positions of the characters at fault."""

    def __init__(self, message: Text, start: int, end: int) -> None:
        super().__init__(message)
        self.start, self.end = start, end


@lru_cache(maxsize=512)
def parse_expression(text: str) -> ast.expr:
    """Return the syntax tree of a formula, which holds only the forms that `_is_allowed` lists."""
    if len(text) > MAX_LENGTH:
        raise InputError(Text("That is too long: the limit is {limit} characters.", limit=MAX_LENGTH))
    try:
        tree = ast.parse(text.translate(_SPELLINGS).strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        start = (getattr(error, "offset", 0) or len(text)) - 1
        message = Text("“{formula}” is not a complete formula.", formula=shorten(text, 60))
        raise FormulaError(message, start, start + 1) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.expr) and not _is_allowed(node):
            message = Text("“{part}” has no meaning in a formula.", part=shorten(ast.unparse(node)))
            raise FormulaError(message, node.col_offset, node.end_col_offset or len(text))
    return tree


def _is_allowed(node: ast.expr) -> bool:
    match node:
        case ast.Constant(int() | float() | str()) | ast.Name() | ast.Attribute(ast.Name()):
            return True
        case ast.List() | ast.Tuple() | ast.Subscript() | ast.Call(ast.Name(), _, []):
            return True
        case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not()) | ast.BoolOp() | ast.Compare():
            return True
    return isinstance(node, ast.BinOp) and type(node.op) in OPERATORS
