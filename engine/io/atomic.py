"""Replacing a file so that, whatever goes wrong, it is either the old one or the new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from engine.core.notices import InputError
from engine.core.text import Text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. Only if the block ends well does that file take the place of `path`."""
    target = path.resolve()
    draft = target.parent / f".eigenlab-{uuid4().hex[:12]}.part"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(Text("Cannot write {file}: it is read-only, or not a file.", file=path))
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
    except OSError as error:
        raise InputError(
            Text("Cannot write {file} ({cause}).", file=path, cause=error.strerror or error)
        ) from None
