"""Telling when the memory has run out, which each library reports in its own way."""

import errno

_SIGNS = ("out of memory", "can't start new thread", "failed to map segment", "bad_alloc")


def ran_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    is_from_library = isinstance(error, RuntimeError | ImportError | ValueError)
    return isinstance(error, MemoryError) or (is_from_library and any(sign in str(error) for sign in _SIGNS))
