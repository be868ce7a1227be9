"""Where a table came from, so that it can be read again: in another way, or after it has changed."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from engine.core.progress import Progress, no_progress
from engine.core.table import Table
from engine.core.text import tr
from engine.io.options import ReadOptions

# When a file was last written, and its size; None while it is absent.
Stamp = tuple[int, int] | None


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@dataclass(frozen=True)
class Origin:
    """A file or pasted text, with the options to read it by."""

    # None for text that was pasted.
    path: Path | None
    options: ReadOptions = field(default_factory=ReadOptions)
    pasted: str = ""
    # The table as it was read, before any edit, and how its files stood then.
    table: Table | None = None
    stamps: dict[Path, Stamp] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.name if self.path else tr("Pasted table")

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.path, *(join.path for join in self.options.joins)) if path]

    def with_options(self, **fields: Any) -> Self:
        return replace(self, options=self.options.changed(**fields))

    def read(self, progress: Progress = no_progress) -> tuple[Table, Self]:
        from engine.io.reader import read_whole, source_of

        # Taken first, so that a change made during the reading is noticed too.
        stamps = {path: stamp_of(path) for path in self.files}
        table = read_whole(
            source_of(self.path or self.pasted, self.options), self.name, self.options, progress
        )
        return table, replace(self, table=table, stamps=stamps)
