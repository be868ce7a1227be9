"""Asking for memory ahead of libraries that cannot say when they have none."""

import numpy as np


def require_memory(megabytes: int) -> None:
    """Raise MemoryError unless this much more can be had. Short of it, Qt aborts and SciPy's BLAS hangs."""
    # Never touched, so it costs nothing.
    np.empty(megabytes << 20, np.uint8)
