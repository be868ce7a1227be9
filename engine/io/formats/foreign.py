"""The formats that are not read, known by their first bytes so that each is refused by name."""

import re
from collections.abc import Iterable

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource

_EXPORT = Text("export the table as CSV from the program that made it")
_COPY = Text("copy the table, and paste it into Eigenlab or a spreadsheet")
_UNPACK = Text("unpack it, and open the file inside")
_FROM_R = Text("in R, save the table with write.csv")
_FROM_PYTHON = Text("in Python, save the table as CSV or Parquet")
_WORD = ("Word", _COPY)
_BY_START: dict[bytes, tuple[str, Text]] = {
    rb"\0{12}\xc2\xea\x81[\x60\x63]|HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\* ": ("SAS", _EXPORT),
    rb"RD[XAB][23]\n": ("RData", _FROM_R),
    rb"X\n\0\0\0[\x02\x03]|A\n[23]\n\d{6}\n": ("RDS", _FROM_R),
    rb"MATLAB \d\.\d MAT-file|# Created by Octave[^\n]*\n# name:": (
        "MATLAB MAT",
        Text("in MATLAB, save the table with writetable or writematrix"),
    ),
    rb"\x89HDF\r\n": ("HDF5", _EXPORT),
    rb"CDF[\x01\x02\x05]": ("NetCDF", _EXPORT),
    rb"ARROW1\0|FEA1\0|\xff{4}..\0\0": ("Feather (Arrow)", _FROM_PYTHON),
    rb"\x93NUMPY": ("NumPy", _FROM_PYTHON),
    rb"\x80(?:[\x04\x05]\x95|[\x02\x03][c(\]}])": ("pickle", _FROM_PYTHON),
    rb"Obj\x01": ("Avro", _EXPORT),
    rb"ORC[\0-\x08\x0e-\x1f]|ORC\n[\0-\x08]": ("ORC", _EXPORT),
    rb"SQLite format 3\0": ("SQLite", _EXPORT),
    rb".{8}DUCK.\0": ("DuckDB", _EXPORT),
    rb"\0\x01\0\0Standard (?:Jet|ACE)": ("Access", _EXPORT),
    rb".{40}ASCII SPSS PORT FILE": ("SPSS portable", Text("in SPSS, save it as a .sav file")),
    rb"%PDF-": ("PDF", _COPY),
    rb"\{\\rtf": ("RTF", _COPY),
    rb"HWP Document File": ("HWP", _COPY),
    rb"\xfd7zXZ\0": ("xz", _UNPACK),
    rb"BZh\d1AY&SY": ("bzip2", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("Zstandard", _UNPACK),
    rb"7z\xbc\xaf": ("7-Zip", _UNPACK),
    rb"Rar!\x1a": ("RAR", _UNPACK),
    rb".{257}ustar[\0 ][0 ][0\0]": ("tar", _UNPACK),
}
_IMAGES = {
    rb"\x89PNG": "PNG",
    rb"\xff\xd8\xff": "JPEG",
    rb"GIF8[79]a": "GIF",
    rb"II\*\0|MM\0\*": "TIFF",
    rb"BM.{4}\0{4}": "BMP",
    rb"RIFF.{4}WEBP": "WebP",
    rb"\0{3}.ftyp(?:hei|mif)": "HEIC",
}
_BY_START |= {
    start: (name, Text("it is an image, so open the data that it was made from"))
    for start, name in _IMAGES.items()
}
# Zip archives and Office's older compound files, which start as workbooks do, by the name of a part.
_BY_PART: dict[str, tuple[str, Text]] = {
    "word/document.xml": _WORD,
    "WordDocument": _WORD,
    "ppt/presentation.xml": ("PowerPoint", _COPY),
    "PowerPoint Document": ("PowerPoint", _COPY),
    "Contents/section0.xml": ("HWPX", _COPY),
    "HwpSummaryInformation": ("HWP", _COPY),
    "Index/Document.iwa": ("Apple Numbers", Text("in Numbers, export it to Excel or CSV")),
    "xdata.json": ("jamovi", _EXPORT),
    ".npy": ("NumPy", _FROM_PYTHON),
    "EncryptedPackage": ("Office", Text("it has a password, so save a copy without one")),
}
COMPOUND_PARTS = tuple(part for part in _BY_PART if "." not in part)


def _refusal(name: str, advice: Text) -> InputError:
    return InputError(Text("Eigenlab cannot read this {name} file; {advice}.", name=name, advice=advice))


def refusal_of_container(parts: Iterable[str]) -> InputError:
    """Name a zip archive or a compound file that is no workbook, given the names of its parts."""
    known = (found for part in parts for ending, found in _BY_PART.items() if part.endswith(ending))
    return _refusal(*next(known, ("zip", _UNPACK)))


def _known(start: bytes) -> tuple[str, Text] | None:
    return next((found for pattern, found in _BY_START.items() if re.match(pattern, start, re.DOTALL)), None)


def _refuse(raw: RawFile, options: ReadOptions) -> RowSource:
    known = _known(raw.first_bytes)
    assert known is not None
    raise _refusal(*known)


FORMAT = Format((), _refuse, lambda start: _known(start) is not None)
