"""All that a new format needs, besides its line in FORMATS: a NumPy record array behind a mark."""

import numpy as np

from engine.io.source import Format
from engine.io.typed import TypedSource


def _open(raw, options):
    with raw.open() as stream:
        stream.seek(len(MAGIC))
        records = np.load(stream)
    return TypedSource([records[name] for name in records.dtype.names], records.dtype.names)


MAGIC = b"TOY1"
FORMAT = Format((".toy",), _open, lambda start: start.startswith(MAGIC))


def write(path):
    rows = [(f"s{n}", n % 7 + 0.5, n * n % 11, "ab"[n % 2]) for n in range(20)]
    rows[3] = ("s3", -9999, 9, "b")
    rows.append(("Total", 60, sum(row[2] for row in rows), ""))
    with path.open("wb") as file:
        file.write(MAGIC)
        np.save(file, np.array(rows, [("name", "U5"), ("2019", float), ("mass", int), ("site", "U1")]))
    return path
