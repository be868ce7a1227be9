"""A matrix as the text of its cells, and the parser of matrices and vectors that are typed or pasted."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import floor, log10

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Text
from engine.teach.matrices.exact import as_fraction
from engine.teach.matrices.expressions import checked, evaluate_number

# Row by row, as they were typed, so that sqrt(2) stays sqrt(2).
Cells = tuple[tuple[str, ...], ...]
LONGEST_MATRIX = 2000
WRONG_SHAPE = Text("Give a 2×2 or 3×3 matrix, such as “2 1; 1 -3”.")
_OUTSIDE = Text("Give the entries alone, with nothing outside their brackets.")
# What may stand before and after the brackets without changing the matrix.
_OPENING = r"\s*(?:(?:array|asarray|[mM]atrix|tensor)\s*\(\s*)?"
_CLOSING = r"(?:\s*,\s*dtype\s*=\s*[\w'\"]+)?\s*\)?\s*;?\s*"
# A comma here marks thousands in some countries and decimals in others.
_TWO_READINGS = r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}"

_value = lru_cache(maxsize=256)(evaluate_number)


def values_of(cells: Cells) -> Matrix:
    if len(cells) not in (2, 3) or any(len(row) != len(cells) for row in cells):
        raise InputError(WRONG_SHAPE)
    return np.array([[_value(cell) for cell in row] for row in cells])


def cell_text(value: float) -> str:
    """Return the shortest text that reads back as this value."""
    for short in (f"{value + 0.0:.6g}", f"{value:.12g}"):
        if float(short) == value:
            return re.sub(r"e\+?(-?)0*", r"e\1", short)
    return str(as_fraction(value) or repr(value))


def abridged(cell: str) -> str:
    """Round a long decimal to what fits in a cell, where its exponent would otherwise be out of sight."""
    is_long_decimal = len(cell) > 8 and re.fullmatch(r"-?[0-9]*\.[0-9]+(e[-+]?[0-9]+)?", cell)
    return cell_text(float(f"{float(cell):.4g}")) if is_long_decimal else cell


def cells_of(matrix: Matrix) -> Cells:
    if np.shape(matrix) not in ((2, 2), (3, 3)):
        raise InputError(WRONG_SHAPE)
    return tuple(tuple(map(cell_text, row)) for row in checked(np.asarray(matrix, float)).tolist())


def resized(cells: Cells, size: int) -> Cells:
    """Crop, or pad with a row and a column of the identity."""
    return tuple(
        tuple(cells[i][j] if max(i, j) < len(cells) else str(int(i == j)) for j in range(size))
        for i in range(size)
    )


def with_column(cells: Cells, index: int, column: Sequence[float]) -> Cells:
    return tuple(
        (*row[:index], cell_text(value), *row[index + 1 :]) for row, value in zip(cells, column, strict=True)
    )


def vector_text(vector: Sequence[float]) -> str:
    return ", ".join(abridged(cell_text(value)) for value in vector)


def nudge_step(matrix: Matrix) -> float:
    """Return how far one step moves an entry: 0.1, unless the whole matrix is far larger or smaller."""
    largest = float(np.abs(matrix).max())
    return 0.1 if largest == 0 or 0.05 <= largest < 100 else 10.0 ** (floor(log10(largest)) - 1)


def nudged(value: float, steps: int, step: float) -> float:
    return float(f"{(round(value / step) + steps) * step:.12g}") if steps else value


def read_matrix(text: str) -> Cells:
    """Read a matrix as NumPy, MATLAB, Mathematica or a spreadsheet writes it."""
    if len(text) > LONGEST_MATRIX:
        raise InputError(WRONG_SHAPE)
    text = re.sub(r"\b(np|numpy|math|torch)\.", "", text.replace("{", "[").replace("}", "]"))
    text = re.sub(r"^\s*\w+\s*=", "", text)
    if "[" in text:
        if not (inner := re.fullmatch(rf"{_OPENING}\[(.*)\]{_CLOSING}", text, re.DOTALL)):
            raise InputError(_OUTSIDE)
        text = inner[1]
    if "[" in text:
        rows = re.findall(r"\[([^\[\]]*)\]", text)
        if re.sub(r"\[[^\[\]]*\]|[\s,;]", "", text):
            raise InputError(_OUTSIDE)
    else:
        rows = [line.strip().rstrip(";") for line in text.splitlines() if line.strip()]
        # Lines that have semicolons inside them come from a European CSV file.
        rows = rows[0].split(";") if len(rows) == 1 else [row.replace(";", "\t") for row in rows]
    cells = without_commas(tuple(_split(row.strip()) for row in rows))
    values_of(cells)
    return cells


def without_commas(cells: Cells) -> Cells:
    """Resolve decimal commas and thousands separators. 1,234 is refused unless another cell decides it."""
    marked = [cell for row in cells for cell in row if re.fullmatch(r"[-+−]?[0-9.,]+", cell)]
    decimal_comma = any(
        re.search(r",[0-9]*$", cell) and cell.count(",") == 1 and not re.fullmatch(_TWO_READINGS, cell)
        for cell in marked
    )

    def plain(cell: str) -> str:
        if "," not in cell:
            return cell
        if re.fullmatch(_TWO_READINGS, cell) and not decimal_comma:
            raise InputError(
                Text(
                    "“{cell}” could be {large} or {small}. Write it without the comma.",
                    cell=cell,
                    large=cell.replace(",", ""),
                    small=cell.replace(",", "."),
                )
            )
        if re.fullmatch(r"[-+−]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*|,[0-9]{3})", cell):
            return cell.replace(",", "")
        grouped = re.fullmatch(r"[-+−]?[1-9][0-9]{0,2}(\.[0-9]{3})+,[0-9]*", cell)
        return (cell.replace(".", "") if grouped else cell).replace(",", ".")

    return tuple(tuple(map(plain, row)) for row in cells)


def read_vector(text: str, size: int) -> tuple[float, ...]:
    """Read coordinates such as "3, 4", "(3, 4)" or "[1/2 sqrt(2)]"."""
    text = text.strip()
    bracketed = re.fullmatch(r"\((.*,.*)\)|\[(.*)\]", text[:LONGEST_MATRIX])
    cells = _split((text[1:-1] if bracketed else text[:LONGEST_MATRIX]).replace(";", ",").strip())
    if len(cells) != size:
        raise InputError(Text("Give {size} numbers, with commas between them.", size=size))
    return tuple(map(_value, without_commas((cells,))[0]))


def _split(row: str) -> tuple[str, ...]:
    if "\t" in row:
        return tuple(cell.strip() for cell in row.split("\t"))
    if "," in row:
        # Splitting at "5 -1" too keeps "0,5 -1" from being read as 0 and 4.
        return tuple(cell.strip() for cell in re.split(r",|(?<=[0-9)])\s+(?=[-+−]\S)", row.rstrip(",")))
    # As in MATLAB, "1 - 2" is one cell and "1 -2" is two.
    row = re.sub(r"\s*([*/^])\s*|\s+([-+−])\s+", r"\1\2", row)
    cells: list[str] = []
    for word in row.split():
        if cells and cells[-1].count("(") > cells[-1].count(")"):
            cells[-1] += word
        else:
            cells.append(word)
    return tuple(cells)
