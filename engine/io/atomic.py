"""Replacing files so that, whatever goes wrong, each is either the old one or the new one."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.text import Text

Writer = Callable[[Path, Progress], object]


class WriteError(InputError):
    """The system refused to write a file."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(Text("Cannot write {file} ({cause}).", file=path, cause=cause))
        self.cause = cause


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Report a failure to write under the name that the user knows, not that of a temporary file."""
    try:
        yield
    except OSError as error:
        raise WriteError(path, error.strerror or error) from None
    except WriteError as error:
        raise WriteError(path, error.cause) from None


def require_writable(path: Path) -> None:
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(Text("Cannot write {file}: it is read-only, or not a file.", file=path))


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether it is one of these files, under any name or link."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def require_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if is_among(path, inputs):
        raise InputError(Text("{file} is an input, and Eigenlab never overwrites an input.", file=path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. Only if the block ends well does that file take the place of `path`."""
    target = path.resolve()
    draft = target.parent / f".eigenlab-{uuid4().hex[:12]}.part"
    with errors_naming(path):
        require_writable(path)
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            # Without this, a power cut could leave the new name on a file whose content never arrived.
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(content: bytes, path: Path, progress: Progress = no_progress) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
