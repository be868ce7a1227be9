"""From a file of any supported kind to UTF-8 text with ordinary line ends."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import chardet

from engine.core.notices import InputError
from engine.core.text import Text, shorten
from engine.io.formats.markup import MARKUP, rows_in
from engine.io.formats.workbook import read_sheet
from engine.io.limits import check_memory, check_size
from engine.io.options import ReadOptions

ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "cp949", "cp1252"]
CHUNK = 1 << 17
_GZIP, _WORKBOOKS = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Text that cannot stay on disk is held as it came, as UTF-8, and as numbers.
_COPIES_OF_TEXT, _COPIES_OF_MARKUP = 3, 10
_JSON = re.compile(rb'\s*\[?\s*\{\s*"[^"\n]*"\s*:')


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

    @property
    def head(self) -> bytes:
        return next(self.chunks(), b"")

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
    """The first bytes tell the kind of file: many an export called .xls is plain text."""
    if path.is_dir():
        raise InputError(Text("This is a folder; choose a file in it."))
    # A pipe has no size and can be read only once.
    raw = Source(path if path.is_file() else _read_within_limits(path.open("rb")))
    check_size(raw.size)
    if raw.head.startswith(_GZIP):
        raw = _unpacked(raw)
    if not raw.size:
        raise InputError(Text("The file is empty."))
    if raw.head.startswith(_WORKBOOKS):
        with raw.open() as stream:
            sheets, sheet, rows = read_sheet(stream, options.sheet)
        return Source(as_csv(rows), None, ",", sheets, sheet)
    source = _as_utf8(raw, options.encoding or _detect_encoding(raw))
    if _JSON.match(source.head):
        raise InputError(Text("This is JSON, not a table; save it as CSV or as an Excel workbook."))
    if MARKUP.match(source.head):
        check_memory(_COPIES_OF_MARKUP * source.size)
        markup = b"".join(source.chunks()).decode(errors="replace")
        return Source(as_csv(rows_in(markup), "\t"), source.encoding, "\t")
    return source


def _unpacked(raw: Source) -> Source:
    try:
        with raw.open() as packed:
            return Source(_read_within_limits(gzip.GzipFile(fileobj=packed)))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(Text("The file is not a complete gzip archive.")) from None


def _read_within_limits(stream: BinaryIO | gzip.GzipFile) -> bytes:
    collected = io.BytesIO()
    with stream:
        while chunk := stream.read(16 * CHUNK):
            collected.write(chunk)
            check_size(collected.tell())
            check_memory(_COPIES_OF_TEXT * collected.tell())
    return collected.getvalue()


def _detect_encoding(raw: Source) -> str:
    encoding = chardet.detect(_telling_cells(raw), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise not_text()
    return encoding


def _telling_cells(raw: Source) -> bytes:
    """Return each cell once from the first stretch that is not ASCII: no other tells encodings apart."""
    if b"\0" in raw.head:
        return raw.head  # UTF-16 cannot be cut at single bytes
    offset = next((index * CHUNK for index, chunk in enumerate(raw.chunks()) if not chunk.isascii()), 0)
    with raw.open() as stream:
        stream.seek(offset)
        cells = re.split(rb"[,;\t\r\n]", stream.read(CHUNK) + stream.readline(CHUNK))
    return b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))


def _as_utf8(raw: Source, encoding: str) -> Source:
    try:
        encoding = codecs.lookup(encoding).name
        # Lines are found by their line feeds, which old Macs do not write.
        if encoding == "utf-8" and b"\r" not in raw.head.replace(b"\r\n", b"").removesuffix(b"\r"):
            return Source(raw.content, encoding)
        check_memory(_COPIES_OF_TEXT * raw.size)
        with raw.open() as stream:
            return from_text(stream.read().decode(encoding), encoding)
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    except LookupError:
        raise InputError(Text("There is no encoding called “{name}”.", name=shorten(encoding))) from None


def not_text() -> InputError:
    return InputError(Text("This is not a table in text form; save it as CSV or as an Excel workbook."))


def wrong_encoding(encoding: str) -> InputError:
    return InputError(Text("The file is not valid {name} text; choose its encoding.", name=encoding.upper()))
