"""Parquet files, through Polars."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from engine.core.notices import Notice
from engine.core.text import Plural, Text, listing
from engine.io.cells.convert import Cells
from engine.io.limits import BYTES_PER_CELL, check_memory
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource, damaged
from engine.io.typed import TypedSource, durations_notices

if TYPE_CHECKING:
    import polars as pl

# A byte that no text has tells it from a CSV file whose first column is PAR1.
_START = re.compile(rb"PAR1[\x00-\x08\x0e-\x1f]")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def _open(raw: RawFile, options: ReadOptions) -> RowSource:
    import polars as pl

    try:
        # Given a path, Polars would take [ and * in it for a pattern.
        with raw.open() as stream:
            saved = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))
            stream.seek(0)
            scan = pl.scan_parquet(stream)
            check_memory(scan.select(pl.len()).collect().item() * len(scan.collect_schema()) * BYTES_PER_CELL)
            frame = scan.collect()
        # pandas saves its index as the last columns, unless it only counts the rows.
        index = [name for name in saved.get("index_columns", []) if name in frame.columns]
        stored = sorted(frame.get_columns(), key=lambda series: series.name not in index)
        flat = [part for series in stored for part in _flattened(series)]
        kept = [s for s in flat if not s.dtype.is_nested() and s.dtype != pl.Binary]
        columns = list(map(_cells, kept))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError):
        raise damaged("Parquet") from None
    names = ["" if _UNNAMED_INDEX.fullmatch(series.name) else series.name for series in kept]
    notices = durations_notices([series.name for series in kept if series.dtype == pl.Duration])
    if skipped := sorted({series.name for series in flat} - {series.name for series in kept}):
        what = Plural("{n:,} column skipped", "{n:,} columns skipped", len(skipped))
        notices.append(Notice(what, Text("the cells of {names} are lists or bytes.", names=listing(skipped))))
    return TypedSource(columns, names, index_columns=len(index), notices=tuple(notices))


FORMAT = Format((".parquet", ".pq"), _open, lambda start: bool(_START.match(start)))


def _flattened(series: "pl.Series") -> Iterator["pl.Series"]:
    """Yield a column for each field of a record, and for each place in lists of numbers of one length."""
    import polars as pl

    dtype = series.dtype
    if isinstance(dtype, pl.Struct):
        for part in series.struct.unnest():
            yield from _flattened(part.alias(f"{series.name} {part.name}"))
        return
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
        lists = series.cast(pl.List(pl.Float64)).list
        if len(lengths := lists.len().drop_nulls().unique()) == 1:
            yield from (lists.get(at).alias(f"{series.name} {at + 1}") for at in range(lengths[0]))
            return
    yield series


def _cells(series: "pl.Series") -> Cells:
    import polars as pl

    if series.dtype == pl.Duration:
        return (series.dt.total_microseconds() / 1e6).to_numpy()
    if series.dtype.is_numeric():
        return (series if series.dtype in (pl.Int64, pl.UInt64) else series.cast(pl.Float64)).to_numpy()
    if series.dtype == pl.Datetime:
        texts = series.dt.to_string("%F %T%.f").str.strip_suffix(" 00:00:00")
    else:
        texts = series.cast(pl.String)
    return np.asarray(texts.fill_null("").to_numpy(), object)
