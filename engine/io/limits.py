"""The largest input that Eigenlab takes."""

import math
import os
import sys

from engine.core.notices import InputError
from engine.core.text import Text

MAX_BYTES = 8 << 30
MAX_COLUMNS = 1_000_000
MAX_LINE_BYTES = 64 << 20
# Filling, or leaving rows out, makes a second copy of the numbers.
BYTES_PER_CELL = 2 * 8
# Text that cannot stay on disk is held as it came, as UTF-8, and as numbers.
COPIES_OF_TEXT = 3


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(Text("The file is larger than the limit of {limit} GB.", limit=MAX_BYTES >> 30))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(Text("The table has more than the limit of {limit:,} columns.", limit=MAX_COLUMNS))


def check_line(size: int) -> None:
    if size > MAX_LINE_BYTES:
        raise InputError(Text("A line is longer than the limit of {limit} MB.", limit=MAX_LINE_BYTES >> 20))


def check_memory(needed: float) -> None:
    """Refuse work that the system would allow to start, and then end by killing the program."""
    if needed > (memory := usable_memory()):
        raise InputError(
            Text(
                "The table needs about {needed:.1f} GB of memory, and Eigenlab can have {memory:.1f} GB.",
                needed=math.ceil(10 * needed / 2**30) / 10,
                memory=math.floor(10 * memory / 2**30) / 10,
            )
        )


def usable_memory() -> float:
    """Return the installed memory, or what this process is allowed of it, as on a shared server."""
    if sys.platform == "win32":
        # Windows never promises memory that it lacks, so the request itself fails at once.
        return float("inf")
    import resource

    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    allowed, _ = resource.getrlimit(resource.RLIMIT_AS)
    return installed if allowed == resource.RLIM_INFINITY else min(installed, allowed)
