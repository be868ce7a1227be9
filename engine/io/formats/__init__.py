"""The file formats. To add one, write a module with a `Format`, and list it in FORMATS."""

import gzip
import io
import zlib
from pathlib import Path
from typing import BinaryIO

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.formats import delimited, foreign, labelled, markup, parquet, workbook
from engine.io.limits import COPIES_OF_TEXT, check_memory, check_size
from engine.io.options import ReadOptions
from engine.io.source import CHUNK, Format, RawFile, RowSource

FORMATS: dict[str, Format] = {
    "delimited": delimited.FORMAT,
    "workbook": workbook.FORMAT,
    "markup": markup.FORMAT,
    "parquet": parquet.FORMAT,
    "spss": labelled.SPSS,
    "stata": labelled.STATA,
    "foreign": foreign.FORMAT,
}
_GZIP = b"\x1f\x8b"


def file_patterns() -> str:
    """Return the patterns of a file dialog. A file of any format may be gzipped."""
    return " ".join(f"*{suffix}" for known in FORMATS.values() for suffix in known.suffixes) + " *.gz"


def open_file(path: Path, options: ReadOptions) -> RowSource:
    """The first bytes tell the format before the name does: many an export called .xls is plain text."""
    if path.is_dir():
        raise InputError(Text("This is a folder; choose a file in it."))
    # A pipe has no size and can be read only once.
    raw = RawFile(path if path.is_file() else _read_within_limits(path.open("rb")))
    check_size(raw.size)
    if raw.first_bytes.startswith(_GZIP):
        raw = _unpacked(raw)
    if not raw.size:
        raise InputError(Text("The file is empty."))
    start, name = raw.first_bytes, path.name.lower().removesuffix(".gz")
    by_content = (known for known in FORMATS.values() if known.recognises and known.recognises(start))
    by_name = (known for known in FORMATS.values() if not known.recognises and name.endswith(known.suffixes))
    return [*by_content, *by_name, delimited.FORMAT][0].open(raw, options)


def _unpacked(raw: RawFile) -> RawFile:
    try:
        with raw.open() as packed:
            return RawFile(_read_within_limits(gzip.GzipFile(fileobj=packed)))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(Text("The file is not a complete gzip archive.")) from None


def _read_within_limits(stream: BinaryIO | gzip.GzipFile) -> bytes:
    collected = io.BytesIO()
    with stream:
        while chunk := stream.read(16 * CHUNK):
            collected.write(chunk)
            check_size(collected.tell())
            check_memory(COPIES_OF_TEXT * collected.tell())
    return collected.getvalue()
