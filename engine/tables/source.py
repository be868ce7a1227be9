"""From a file of any supported kind to UTF-8 text with ordinary line ends."""

import csv
import datetime
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from engine.notices import InputError
from engine.tables.limits import MAX_BYTES, check_size
from engine.tables.options import ReadOptions
from engine.text import Text, listing, shorten

ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
CHUNK = 1 << 16


@dataclass(frozen=True)
class Source:
    """The text of a table. A plain UTF-8 file stays on disk, and is read a piece at a time."""

    content: Path | bytes
    encoding: str | None = None
    # Known where we wrote the text ourselves, from the cells of a workbook.
    separator: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    def open(self) -> BinaryIO:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        end = self.size if end is None else end
        with self.open() as stream:
            stream.seek(start)
            while chunk := stream.read(min(CHUNK, end - start)):
                start += len(chunk)
                yield chunk

    def lines_before(self, offset: int) -> int:
        return sum(chunk.count(b"\n") for chunk in self.chunks(0, offset))


def from_text(text: str, encoding: str | None = None) -> Source:
    return Source(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").encode(), encoding)


def as_csv(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def open_source(path: Path, options: ReadOptions) -> Source:
    if path.is_dir():
        raise InputError(Text("This is a folder; choose a file in it."))
    # A pipe has no size and can be read only once.
    raw = Source(path if path.is_file() else _read_within_limit(path.open("rb")))
    check_size(raw.size)
    if not raw.size:
        raise InputError(Text("The file is empty."))
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _from_workbook(raw, options.sheet)
    if path.suffix.lower() == ".gz":
        try:
            with raw.open() as packed:
                raw = Source(_read_within_limit(gzip.GzipFile(fileobj=packed)))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(Text("The file is not a complete gzip archive.")) from None
    return _as_utf8(raw, options.encoding)


def _read_within_limit(stream: BinaryIO | gzip.GzipFile) -> bytes:
    collected = io.BytesIO()
    with stream:
        while collected.tell() <= MAX_BYTES and (chunk := stream.read(CHUNK)):
            collected.write(chunk)
            check_size(collected.tell())
    return collected.getvalue()


def _as_utf8(raw: Source, encoding: str | None) -> Source:
    if encoding is None:
        match = charset_normalizer.from_bytes(_telling_lines(raw), cp_isolation=ENCODINGS, threshold=1).best()
        if match is None:
            raise not_text()
        encoding = match.encoding
    head = next(raw.chunks(), b"")
    if encoding == "utf_8" and b"\r" not in head.replace(b"\r\n", b"").removesuffix(b"\r"):
        return Source(raw.content, encoding)
    try:
        return from_text(b"".join(raw.chunks()).decode(encoding), encoding)
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    except LookupError:
        raise InputError(Text("There is no encoding called “{name}”.", name=shorten(encoding))) from None


def _telling_lines(raw: Source) -> bytes:
    """Return whole lines from the first stretch that is not ASCII: no other tells encodings apart."""
    offset = next((index * CHUNK for index, chunk in enumerate(raw.chunks()) if not chunk.isascii()), 0)
    with raw.open() as stream:
        stream.seek(offset)
        lines = stream.read(CHUNK) + stream.readline(CHUNK)
        # In UTF-16 a line feed is two bytes.
        return lines + (b"\0" if stream.read(1) == b"\0" else b"")


def not_text() -> InputError:
    return InputError(Text("This is not a table in text form; save it as CSV or as an Excel workbook."))


def wrong_encoding(encoding: str) -> InputError:
    return InputError(Text("The file is not valid {encoding} text; choose its encoding.", encoding=encoding))


def _from_workbook(raw: Source, sheet: str | None) -> Source:
    import python_calamine

    try:
        with raw.open() as stream:
            book = python_calamine.CalamineWorkbook.from_filelike(stream)
        sheets = tuple(
            entry.name
            for entry in book.sheets_metadata
            if entry.typ == python_calamine.SheetTypeEnum.WorkSheet
        )
        if sheet is not None and sheet not in sheets:
            message = "There is no sheet “{name}”; the sheets are {known}."
            raise InputError(Text(message, name=shorten(sheet), known=listing(sheets, 8)))
        rows: list[list[object]] = []
        for name in sheets if sheet is None else [sheet]:
            sheet, rows = (
                name,
                [list(row) for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)],
            )
            # A cover or notes sheet often comes before the data.
            if sum(any(isinstance(cell, int | float) for cell in row) for row in rows[:100]) > 1:
                break
    except python_calamine.CalamineError:
        raise InputError(
            Text("The file is not a workbook that can be read; is it damaged or locked?")
        ) from None
    return Source(as_csv([_cell_text(cell) for cell in row] for row in rows), None, ",", sheets, sheet)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)
