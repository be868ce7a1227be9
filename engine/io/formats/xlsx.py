"""What an .xlsx file says of a sheet besides its values: hidden cells, number formats, missing results.

calamine reads none of this. An XML parser would take ten times as long as calamine, so the sheet is searched
with regular expressions, each only where it can match.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

# A row and a column, from 0.
Position = tuple[int, int]
_CHUNK, _FIRST_BYTES = 1 << 22, 1 << 18
# The built-in formats that matter here (ECMA-376, part 1, 18.8.30).
_BUILT_IN = {"9": "0%", "10": "0.00%", "45": "mm:ss", "47": "mm:ss.0"}
# Quoted, escaped and bracketed parts of a format show text or a colour, and leave the value alone.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_MINUTES_AND_SECONDS = re.compile(r"m+:s+(?:\.0+)?(?:;@)?", re.IGNORECASE)
_PREFIX = re.compile(rb"<(\w+:)worksheet")
_HIDDEN = re.compile(rb'<(row|col) (?=[^>]*hidden="[1t])([^>]*)')
_ATTRIBUTE = re.compile(rb'(\w+)="([^"]*)"')
_ROW_OR_CELL = re.compile(rb"<(row|c)\b([^>]*)")
_UNADDRESSED = re.compile(rb'<(?:row|c)(?:>|/| (?![^>]*\br="))')
_ADDRESS = rb'r="([A-Z]+)(\d+)"'
# A formula with no result, or with 0. One whose result is text may well be blank.
_IDLE_FORMULA = re.compile(rb"<c ([^>]*+)>\s*+<f\b[^>]*+>(?:[^<]*+</f>)?\s*+(?:<v ?/>|<v>(0?)</v>)?\s*+</c>")


@dataclass
class SheetDisplay:
    """How Excel shows the cells of one sheet."""

    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    # The rows of the cells that have such a format, by column.
    percentages: dict[int, list[int]] = field(default_factory=dict)
    stopwatch_times: dict[int, list[int]] = field(default_factory=dict)
    uncalculated: list[Position] = field(default_factory=list)


def read_display(archive: ZipFile, sheet: str) -> SheetDisplay:
    book, display = ElementTree.fromstring(archive.read("xl/workbook.xml")), SheetDisplay()
    formats = _number_formats(archive)
    percent = [style for style, code in enumerate(formats) if "%" in code]
    stopwatch = [style for style, code in enumerate(formats) if _MINUTES_AND_SECONDS.fullmatch(code)]
    formulas, zeros = 0, list[Position]()
    for xml in _whole_rows(archive, _part_of(archive, book, sheet)):
        for tag, text in _HIDDEN.findall(xml) if b"hidden=" in xml else ():
            found = dict(_ATTRIBUTE.findall(text))
            if tag == b"row":
                display.hidden_rows.append(int(found[b"r"]) - 1)
            else:
                display.hidden_columns += range(int(found[b"min"]) - 1, min(int(found[b"max"]), 1 << 14))
        _collect(display.percentages, xml, percent)
        _collect(display.stopwatch_times, xml, stopwatch)
        formulas += (count := xml.count(b"<f>") + xml.count(b"<f "))
        for text, zero in _IDLE_FORMULA.findall(xml) if count else ():
            if (address := re.search(_ADDRESS, text)) and b't="str"' not in text:
                position = int(address[2]) - 1, column_number(address[1])
                (zeros if zero else display.uncalculated).append(position)
    # XlsxWriter saves 0 for every formula, and asks Excel to calculate them on opening.
    is_stale = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr"))
    if is_stale and len(zeros) + len(display.uncalculated) == formulas:
        display.uncalculated += zeros
    return display


@cache
def column_number(letters: bytes) -> int:
    """Return 0 for A, and 26 for AA."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1])) - 1


@cache
def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _part_of(archive: ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = {entry.get("name"): entry for entry in book.iterfind("{*}sheets/{*}sheet")}[sheet]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = [value for key, value in entry.items() if key.endswith("}id")]
    target = {link.get("Id"): link.attrib["Target"] for link in links}[ids[0]]
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return {name.casefold(): name for name in archive.namelist()}[path.casefold()]


def _number_formats(archive: ZipFile) -> list[str]:
    """Return each cell style's number format, without its literal text."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in own}
    used = (codes.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return [_LITERAL.sub("", code) for code in used]


def _whole_rows(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Yield a sheet's XML some rows at a time, with no namespace prefix, and with addresses on the cells."""
    row = column = 0

    def addressed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        own = dict(_ATTRIBUTE.findall(tag[2])).get(b"r")
        if tag[1] == b"row":
            row, column = int(own or row + 1), -1
            return tag[0] if own else b'<row r="%d"%b' % (row, tag[2])
        column = column_number(own.rstrip(b"0123456789")) if own else column + 1
        return tag[0] if own else b'<c r="%b%d"%b' % (column_letters(column).encode(), row, tag[2])

    with archive.open(part) as stream:
        rest = stream.read(_CHUNK)
        prefix = _PREFIX.search(rest)
        # Addresses are optional, and a writer that leaves them out does so from the start.
        lacks_addresses = None
        while rest:
            more = stream.read(_CHUNK)
            end = rest.rfind(b"row>") + len(b"row>") if more and b"row>" in rest else 0 if more else len(rest)
            xml, rest = rest[:end], rest[end:] + more
            if prefix:
                xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
            if xml and lacks_addresses is None:
                lacks_addresses = bool(_UNADDRESSED.search(xml, 0, _FIRST_BYTES))
            yield _ROW_OR_CELL.sub(addressed, xml) if lacks_addresses else xml


def _collect(rows: dict[int, list[int]], xml: bytes, styles: Collection[int]) -> None:
    if styles:
        styled = rb'<c (?=[^>]*?\bs="(?:%b)")[^>]*?\b' % "|".join(map(str, styles)).encode()
        for letters, row in re.findall(styled + _ADDRESS, xml):
            rows.setdefault(column_number(letters), []).append(int(row) - 1)
