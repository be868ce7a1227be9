"""CSV and other delimited text, which a file is taken for unless another format claims it."""

import re

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource
from engine.io.text.source import decoded

_JSON = re.compile(rb'\s*\[?\s*\{\s*"[^"\n]*"\s*:')


def _open(raw: RawFile, options: ReadOptions) -> RowSource:
    source = decoded(raw, options)
    if _JSON.match(source.first_bytes):
        raise InputError(Text("This is JSON, not a table; save it as CSV or as an Excel workbook."))
    return source


FORMAT = Format((".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), _open)
