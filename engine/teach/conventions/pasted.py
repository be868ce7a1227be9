"""Reading numbers as R, NumPy, pandas, SPSS and spreadsheets print them, with the precision of each."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from engine.core.arrays import Matrix

# The first rows and columns of a table tell as much as all of them.
HEAD, MOST_BLOCKS, MOST_LINES, MOST_CHARACTERS = 200, 8, 500, 40_000
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?(?=%?\.?$)")
_SEPARATORS = re.compile(r"[\s,;|&=:\[\](){}\"']+")
_POINT = re.compile(r"(?<![\w.])[0-9]*\.[0-9]")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?=\.[0-9])")
_ELLIPSES = ("..", "...", "…", "⋮")


@dataclass(frozen=True, eq=False)
class NumberBlock:
    """A rectangle of pasted numbers, with the precision of each."""

    values: Matrix
    # The place value of each one's last digit.
    units: Matrix
    # What stands before each row, where anything does.
    labels: tuple[str, ...] = ()

    @property
    def digits(self) -> int:
        """The total number of significant digits, which measures the evidence of a match."""
        return int(np.ceil(np.log10(np.abs(self.values) / self.units + 1)).sum())

    def transposed(self) -> "NumberBlock":
        return NumberBlock(self.values.T, self.units.T)

    def line(self, row: int) -> "NumberBlock":
        return NumberBlock(self.values[row : row + 1], self.units[row : row + 1])


@dataclass
class _RawBlock:
    heading: str = ""
    labels: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)


def truncated(text: str) -> str:
    """Cut a long text short, but not in the middle of a number."""
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS].rstrip("0123456789.+-eE")
    return "\n".join(text.split("\n")[:MOST_LINES])


def read_blocks(text: str) -> list[NumberBlock]:
    """Split text into blocks of numbers, at headings and double brackets."""
    blocks: list[NumberBlock] = []
    for rows in _group(_lines(truncated(text))):
        block, first = _block(rows), re.search(r"(?<![0-9])[0-9]{1,5}$", rows.heading)
        earlier = blocks[-1].values.shape if blocks else (0, 0)
        # R and pandas continue a wide table below, under the next component's name.
        if (
            first
            and len(block.values) == earlier[0]
            and 1 < earlier[1] == int(first[0]) - (first[0] != rows.heading)
        ):
            left = blocks.pop()
            block = NumberBlock(
                np.hstack([left.values, block.values]), np.hstack([left.units, block.units]), left.labels
            )
        blocks.append(block)
    return [
        NumberBlock(b.values[:HEAD, :HEAD], b.units[:HEAD, :HEAD], b.labels[:HEAD])
        for b in blocks[:MOST_BLOCKS]
    ]


def _lines(text: str) -> list[list[str]]:
    text = re.sub(r"[−–]", "-", text.replace("\r", ""))
    text = re.sub(r"\[,([0-9]+)\]", r"PC\1", text)
    # R numbers its rows, and the start of each line of a long vector.
    text = re.sub(r"(?m)^ *\[1\] ", "heading\n", re.sub(r"(?m)^ *\[[0-9]+,\]", "", text))
    text = re.sub(r"\n *\[[0-9]+\] ", " ", text)
    text = re.sub(r"np\.float[0-9]+|dtype=\w+|shape=\([^)]*\)", "", text)
    # np.linalg.eig can give real numbers a complex type.
    text = re.sub(r"[-+]0\.?0*(?:e[-+]00)?j", "", text)
    if not _POINT.search(text):
        text = re.sub(r"(?<![\w,])([0-9]*),(?=[0-9]+(?![0-9,]*,[0-9]))", r"\1.", text)
    elif "," not in (ungrouped := _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)):
        text = ungrouped
    text = re.sub(r"(?i)\b(PC|Dim|Comp|Component|Factor) ([0-9]+)\b(?!\.[0-9])", r"\1\2", text)
    # NumPy wraps a row over several lines, while MATLAB and a nested list have all the rows on one.
    text = re.sub(r"\[[^\[\]]*(?:\]|$)", lambda found: found[0].replace("\n", " ").replace(";", "\n"), text)
    text = re.sub(r"\[\s*\[", "\nheading\n[", re.sub(r"\]\s*\]", "]\nheading\n", text))
    text = re.sub(r"\][ ,]*(?=\[|\.\.\.)", "\n", text)
    return [tokens for line in text.split("\n") if (tokens := [t for t in _SEPARATORS.split(line) if t])]


def _is_integer(number: str) -> bool:
    return number.lstrip("+-").isdigit()


def _is_heading(numbers: list[str], tokens: int, at_top: bool) -> bool:
    """Among fractions, a line of whole numbers is a heading if it has words too, or counts the columns."""
    if not all(map(_is_integer, numbers)):
        return False
    counting = bool((np.diff([*map(float, numbers)]) == 1).all())
    return len(numbers) < tokens or (counting if len(numbers) > 1 else at_top and numbers == ["0"])


def _group(lines: list[list[str]]) -> list[_RawBlock]:
    groups, skipping = [_RawBlock()], False
    any_fraction = any((n := _NUMBER.match(t)) and not _is_integer(n[0]) for line in lines for t in line)
    for tokens in lines:
        if tokens[0] in _ELLIPSES:
            # The rows after a gap are at unknown places.
            skipping = True
            continue
        tokens = tokens[: next((place for place, token in enumerate(tokens) if token in _ELLIPSES), None)]
        found = [_NUMBER.match(token) if len(token) < 40 else None for token in tokens]
        numbers = [number[0] for number in found if number]
        if not numbers or (any_fraction and _is_heading(numbers, len(tokens), not groups[-1].cells)):
            groups.append(_RawBlock(tokens[0]))
            skipping = False
        elif not skipping:
            words = [token for token, number in zip(tokens, found, strict=True) if not number]
            groups[-1].labels.append(" ".join(words))
            groups[-1].cells.append(numbers)
    return [rows for rows in groups if rows.cells]


def _block(rows: _RawBlock) -> NumberBlock:
    cells, labels = rows.cells, rows.labels
    # Whole numbers at the start of the lines are names of rows, unless a line cannot spare them.
    while len(cells) > 1 or labels[0]:
        width = min(map(len, cells))
        firsts = [line[0] for line in cells]
        named = [_is_integer(line[0]) and not all(map(_is_integer, line)) for line in cells]
        if not (width > 1 and any(named) and all(map(_is_integer, firsts)) and len({*firsts}) == len(firsts)):
            named = [name and len(line) > width for name, line in zip(named, cells, strict=True)]
        if not any(named):
            break
        labels = [
            f"{label} {first}" * name or label
            for label, first, name in zip(labels, firsts, named, strict=True)
        ]
        cells = [line[name:] for line, name in zip(cells, named, strict=True)]
    width = min(map(len, cells))
    values = np.array([[float(cell) for cell in line[:width]] for line in cells])
    units = np.array(
        [[10.0 ** int(Decimal(cell).as_tuple().exponent) for cell in line[:width]] for line in cells]
    )
    # Programs drop trailing zeros, so a bare 0 or 1 among fractions is as exact as they are.
    return NumberBlock(values, np.where(units == 1, min(1.0, float(np.median(units))), units), tuple(labels))
