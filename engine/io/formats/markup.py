"""The table in a web page or in Excel's XML, which is what many a site's "Excel download" really is."""

import re
from html.parser import HTMLParser

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.limits import check_memory
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource
from engine.io.text.records import as_csv
from engine.io.text.source import TextSource, decoded

_START = re.compile(
    rb"[\xef\xbb\xbf\xff\xfe]*\s*<(?:!doctype|\?xml|html|head|meta|style|table|div|body)\b", re.I
)
# Browsers allow no wider span; and parsing takes about so many times the size of the file.
_WIDEST_SPAN, _COPIES_IN_MEMORY = 1000, 10


def _open(raw: RawFile, options: ReadOptions) -> RowSource:
    text = decoded(raw, options)
    check_memory(_COPIES_IN_MEMORY * text.size)
    rows = _rows_in(b"".join(text.chunks()).decode(errors="replace"))
    return TextSource(as_csv(rows, "\t"), encoding=text.encoding, separator="\t", notices=text.notices)


# Without its NULs, the start of UTF-16 is ASCII.
FORMAT = Format((".html", ".htm", ".xml"), _open, lambda start: bool(_START.match(start.replace(b"\0", b""))))


def _rows_in(markup: str) -> list[list[str]]:
    """Return the rows of the table that has the most cells."""
    parser = _Tables()
    # Python's parser fails on a marked section that it does not know, and takes "<! [" for a comment.
    parser.feed(re.sub(r"<!\[CDATA\[([^<]*?)\]\]>", r"\1", markup).replace("<![", "<! ["))
    rows = max(parser.tables, key=lambda rows: sum(map(len, rows)), default=[])
    if not any(rows):
        raise InputError(Text("This is a web page or XML with no table in it."))
    width = max(map(len, rows))
    return [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]


class _Tables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[str]]] = []
        self._open: list[list[list[str]]] = []
        # The column being read; and by column, the last row and the first of a cell that reaches down.
        self._cell: int | None = None
        self._reaching: dict[int, tuple[int, list[str]]] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append([])
            self._open.append(self.tables[-1])
            self._cell, self._reaching = None, {}
        elif self._open and tag in ("tr", "row"):
            self._open[-1].append([])
            self._cell = None
        elif self._open and self._open[-1] and tag in ("td", "th", "cell"):
            spans = {name: int(n) for name, n in attrs if n and re.fullmatch("[0-9]{1,5}", n)}
            self._start_cell(self._open[-1], spans)
        elif tag == "br":
            self.handle_data(" ")

    def _start_cell(self, rows: list[list[str]], spans: dict[str, int]) -> None:
        row = rows[-1]
        while (above := self._reaching.get(len(row))) and len(rows) <= above[0]:
            row.append(above[1][len(row)])
        row += [""] * (spans.get("ss:index", 0) - 1 - len(row))
        self._cell = len(row)
        row += [""] * min(spans.get("colspan") or 1 + spans.get("ss:mergeacross", 0), _WIDEST_SPAN)
        if (depth := spans.get("rowspan", 1)) > 1:
            self._reaching |= dict.fromkeys(range(self._cell, len(row)), (len(rows) + depth - 1, row))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "cell", "table"):
            self._cell = None
        if tag == "table" and self._open:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if self._cell is not None:
            self._open[-1][-1][self._cell] += data
