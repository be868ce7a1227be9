"""Fitting the names of a header to the cells below them."""

import re
from dataclasses import replace
from itertools import chain

from engine.core.notices import InputError, Notice
from engine.core.text import Text
from engine.io.cells import is_missing, to_number, unguarded
from engine.io.options import SPACES
from engine.io.source import Layout, RawRow, RowSource, commonest
from engine.io.text.records import as_csv, heads_labels, records
from engine.io.text.source import TextSource

_NAME_AND_UNIT = re.compile(r"\S+(?: [(\[][^)\]]*[)\]])?")


def spaced_header(header: RawRow, line: str, sample: list[RawRow]) -> RawRow | None:
    """Where spaces separate the cells, names may hold single spaces, and the line may be a comment.

    A line whose words cannot be shared out among the columns is taken for a title.
    """
    width = commonest(len(row.cells) for row in sample)
    if len(header.cells) <= width:
        return header
    bare = line.strip().lstrip("#%").removeprefix("~A ").strip()
    words = next(records([bare], SPACES)).cells
    in_twos = [" ".join(words[start : start + 2]) for start in range(0, len(words), 2)]
    for cells in (words, re.split(r"\s{2,}|\t", bare), _NAME_AND_UNIT.findall(bare)):
        if len(cells) == width or 1 < len(cells) == width - 1:
            return RawRow(cells, header.start, header.end)
    return RawRow(in_twos, header.start, header.end) if len(words) == 2 * width else None


def loose_header(above: RawRow, line: str, sample: list[RawRow]) -> RawRow | None:
    """Take the line just above a table with no header for one that was typed with another separator."""
    width = commonest(row.extent for row in sample)
    words = list(filter(None, re.split(r"[,;|\s]+", line)))
    if any(to_number(word) is not None for word in words):
        return None
    is_whole = all(cell.strip(" -").isdigit() for row in sample for cell in row.cells)
    if "," in line and 2 * len(above.cells) == width == 2 * len(words) and is_whole:
        raise InputError(
            Text(
                "Line {line:,} has {names:,} names for {cells:,} cells: are there decimal commas as well as "
                "separating ones? Put semicolons between the cells.",
                line=above.start + 1,
                names=len(words),
                cells=width,
            )
        )
    return RawRow(words, above.start, above.end) if len(words) == width else None


def column_names(header: RawRow | None, sample: list[RawRow]) -> tuple[list[str], list[Notice]]:
    """Return a name for each column, blank where it has none."""
    width = commonest(len(row.cells) for row in sample)
    names, notices = _fitted(header, sample, width) if header else ([], [])
    width = max([width, *(row.extent for row in sample if _ends_in_remark(row, max(width, len(names))))])
    return names + [""] * (width - len(names)), notices


def with_tiers(names: list[str], header: RawRow, skipped: list[RawRow]) -> list[str]:
    """Where names repeat or are blank, complete them from the lines above and below: "weight mean"."""
    columns, below = range(len(names)), [row for row in skipped if row.start > header.start]
    above, top = list[RawRow](), header.start
    for row in reversed(skipped):
        is_tier = row.cell(0) in ("", names[0]) or not names[0] or row.filled == len(names)
        if row.end == top and is_tier and any(row.cells[1:]):
            above, top = [row, *above], row.start
    # pandas names its index on a last line of its own.
    index = below[-1] if below and 0 < below[-1].extent <= 1 + _leading_blanks(names[1:]) else None
    if index and names[0] and len(below) == 1 and not above:
        return names  # it is the heading of the first rows
    labels = [index.cell(column) for column in range(index.extent)] if index else []
    tiers = [[row.cell(column) for column in columns] for row in (*above, *below) if row is not index]
    tiers.insert(own := len(above), names)
    # The fewest lines that tell all the columns apart.
    spans = [(first, last) for first in range(max(own - 1, 0), -1, -1) for last in range(own, len(tiers))]
    for joined in chain([names], (_joined(tiers[first : last + 1]) for first, last in spans if first < last)):
        if not _ambiguous(named := [*labels, *joined[len(labels) :]]):
            return named
    return [*labels, *names[len(labels) :]]


def in_header_order(source: RowSource, layout: Layout) -> tuple[RowSource, Layout]:
    """Where the header comes again in another order, move the cells below it under their names."""
    if not layout.is_reordered:
        return source, layout
    names = [name.casefold() for name in layout.names[: RawRow(layout.names, 0, 0).extent]]
    separator, known, width = layout.separator.replace(SPACES, "\t"), set(names), len(names)
    order, parts, sample = list(range(width)), [], list[list[str]]()
    for piece in source.pieces(layout):
        rows = []
        for row in piece.rows():
            cells = row.cells + [""] * (width - len(row.cells))
            own = (
                [cell.strip("\ufeff ").casefold() for cell in cells[:width]]
                if row.cell(1).casefold() in known
                else []
            )
            if set(own) == known:
                order = list(map(own.index, names))
            elif row.filled:
                rows.append([*(cells[column] for column in order), *cells[width:]])
        parts.append(as_csv(rows, separator))
        sample = sample or rows[: len(layout.sample)]
    ordered = TextSource(b"".join(parts), separator=separator)
    why = Text("the header comes again in another order, and the cells below it follow their names.")
    notices = [*layout.notices, Notice(Text("Columns are matched by name"), why)]
    return ordered, replace(
        layout, separator=separator, start=0, end=ordered.size, sample=sample, notices=notices
    )


def _leading_blanks(names: list[str]) -> int:
    return next((place for place, name in enumerate(names) if name), 0)


def _joined(tiers: list[list[str]]) -> list[str]:
    names: list[str] = []
    last = [""] * len(tiers)
    for parts in zip(*tiers, strict=True):
        # A merged cell is written once, at its left end, and reaches as far as there are names below it.
        start = next((depth for depth, part in enumerate(parts) if part), None)
        last = list(parts) if start is None else [*last[:start], *parts[start:]]
        names.append(" ".join(" ".join(dict.fromkeys(last)).split()))
    return names


def _ambiguous(names: list[str]) -> bool:
    named = names[1 : RawRow(names, 0, 0).extent + 1]
    return len(set(named)) < len(named) or "" in named


def _fitted(header: RawRow, sample: list[RawRow], width: int) -> tuple[list[str], list[Notice]]:
    names = [
        " ".join(name.split()) if "\n" in name else unguarded(name.strip())
        for name in header.cells[: header.extent]
    ]
    # NumPy writes its header as a comment.
    if len(names) > 1 and re.match("# (?!of )", names[0]):
        names[0] = names[0][2:]
    extent = max(row.extent for row in sample if len(row.cells) == width)
    if len(header.cells) == width - 1 and len(names) == extent - 1:
        if not names[0]:
            return names, []  # the blank corner already stands over the row names
        if not _are_row_names([row.cells[0] for row in sample]):
            why = Text("the header is one name short, and the first column does not look like row names.")
            return names, [Notice(Text("The last column has no name"), why)]
        # Numbers would land under "name": some cell has been cut in two, as 1,000 is.
        if heads_labels(names[0]) and to_number(sample[0].cell(0)) is None is not to_number(
            sample[0].cell(1)
        ):
            raise _mismatch(header, width)
        why = Text("the header is one name short, as R writes it, so the names start at the second column.")
        return ["", *names], [Notice(Text("The first column holds row names"), why, routine=True)]
    if len(header.cells) < commonest(row.extent for row in sample):
        raise _mismatch(header, width)
    return names, []


def _ends_in_remark(row: RawRow, width: int) -> bool:
    """NonNumbers to the right of a row's last number are a note in the margin, and have shifted nothing."""
    if row.extent <= width or to_number(row.cell(width - 1)) is None:
        return False
    margin = row.cells[width : row.extent]
    return all(to_number(cell) is None for cell in margin) and not is_missing(margin[-1])


def _are_row_names(cells: list[str]) -> bool:
    is_fraction = (not (to_number(cell) or 0.0).is_integer() for cell in cells)
    return len(set(cells)) == len(cells) and not any(is_fraction)


def _mismatch(header: RawRow, width: int) -> InputError:
    return InputError(
        Text(
            "The header on line {line:,} has {names:,} names for {cells:,} cells; check the separator.",
            line=header.start + 1,
            names=len(header.cells),
            cells=width,
        )
    )
