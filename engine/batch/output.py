"""What a batch analysis hands back, whatever its method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.export.sheets import Sheet, write_csv
from engine.notices import InputError
from engine.text import Text

NOTES = "eigenlab-notes.txt"


@dataclass(frozen=True)
class Output:
    """Each form is worked out only if it is asked for."""

    fields: Callable[[], dict[str, Any]]
    summary: Callable[[], str]
    sheets: Callable[[], Sequence[Sheet]]
    # The conventions and the notices, which go into the folder with the sheets.
    notes: Callable[[], Sequence[object]]

    def write(self, folder: Path, spare: Sequence[Path]) -> None:
        """Write the sheets and notes into a folder, but never over the files that they came from."""
        targets = {folder / f"{sheet.name}.csv": sheet for sheet in self.sheets()}
        try:
            for path in [*targets, folder / NOTES]:
                if path.exists() and any(map(path.samefile, spare)):
                    raise InputError(
                        Text("The results would overwrite {file}; choose another folder.", file=path)
                    )
            folder.mkdir(parents=True, exist_ok=True)
            for path, sheet in targets.items():
                write_csv(sheet, path)
            (folder / NOTES).write_text("".join(f"{line}\n" for line in self.notes()), "utf-8")
        except OSError as error:
            raise InputError(
                Text("Cannot write to {folder} ({cause}).", folder=folder, cause=error.strerror)
            ) from None
