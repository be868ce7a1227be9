"""Arrays and JSON in a zip file. Every size and type is checked before it is used."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar
from zipfile import ZipFile

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.text import Text
from engine.io.limits import check_memory

T = TypeVar("T")
CHUNK = 1 << 20
MAX_BYTES = 32 << 30
# Eigenlab does not compress, but a file may have been zipped again by hand.
MAX_EXPANSION, ALWAYS_ALLOWED = 100, 32 << 20


class DamageError(ValueError):
    """The file contradicts itself or the format."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise DamageError(otherwise)


def check_expansion(archive: ZipFile, packed_size: int) -> None:
    """zipfile never yields more than a member's stated size, so only those sizes need checking."""
    size = sum(member.file_size for member in archive.infolist())
    if size > min(MAX_BYTES, max(ALWAYS_ALLOWED, MAX_EXPANSION * packed_size)):
        raise InputError(
            Text(
                "The project would expand to {size:,} MB, far more than a real one of its size.",
                size=size >> 20,
            )
        )
    check_memory(size)


def write_json(archive: ZipFile, name: str, value: object, readable: bool = False) -> None:
    text = msgspec.json.encode(value)
    archive.writestr(name, msgspec.json.format(text) if readable else text)


def read_json(archive: ZipFile, name: str, kind: type[T]) -> T:
    return msgspec.json.decode(archive.read(name), type=kind)


def write_array(
    archive: ZipFile,
    name: str,
    dtype: str,
    shape: tuple[int, ...],
    rows: Sequence[NDArray[Any]],
    progress: Progress,
) -> None:
    """Write one .npy member from its rows, which need not lie together in memory."""
    with archive.open(name, "w", force_zip64=True) as member:
        npy.write_array_header_1_0(member, {"descr": dtype, "fortran_order": False, "shape": shape})
        for done, row in enumerate(rows):
            progress(done / len(rows))
            member.write(np.ascontiguousarray(row, dtype).view(np.uint8).data)


def read_array(
    archive: ZipFile, name: str, dtype: str, shape: tuple[int, ...] | None, progress: Progress = no_progress
) -> NDArray[Any]:
    """Read an array of this type and shape, or of any length if there is no shape.

    np.load would set aside whatever memory a header asked for, before finding that the data are not there.
    """
    with archive.open(name) as member:
        require(npy.read_magic(member) == (1, 0), f"{name} has another version")
        found, by_column, kind = npy.read_array_header_1_0(member)
        require(kind == np.dtype(dtype) and not by_column, f"{name} has the wrong type")
        require(found == shape if shape else len(found) == 1, f"{name} has the wrong shape")
        size = math.prod(found) * kind.itemsize
        require(size == archive.getinfo(name).file_size - member.tell(), f"{name} has the wrong size")
        content = np.empty(size, np.uint8)
        for start in range(0, size, CHUNK):
            progress(start / size)
            content[start : start + CHUNK] = np.frombuffer(member.read(CHUNK), np.uint8)
    return content.view(kind).reshape(found)
