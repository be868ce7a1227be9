"""The largest input that Eigenlab takes."""

from engine.notices import InputError
from engine.text import Text

MAX_BYTES = 8 << 30
MAX_COLUMNS = 1_000_000


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(Text("The file is larger than the limit of {limit} GB.", limit=MAX_BYTES >> 30))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(Text("The table has more than the limit of {limit:,} columns.", limit=MAX_COLUMNS))
