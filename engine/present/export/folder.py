"""Writing results into a folder without harming what else is in it."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from engine.core.notices import InputError
from engine.core.progress import Progress, unwatched
from engine.core.text import Text, tr
from engine.io.atomic import replacing
from engine.present.export.sheets import Sheet, write_csv

Writer = Callable[[Path, Progress], object]
NOTES, LIST = "eigenlab-notes.txt", "files:"


def sheet_writers(sheets: Sequence[Sheet]) -> dict[str, Writer]:
    return {f"{sheet.name}.csv": partial(write_csv, sheet) for sheet in sheets}


def check_spared(target: Path, sources: Sequence[Path]) -> None:
    if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
        raise InputError(Text("The results would overwrite {file}, which they came from.", file=target))


def write_folder(
    folder: Path,
    files: Mapping[str, Writer],
    notes: Sequence[object],
    sources: Sequence[Path],
    progress: Progress = unwatched,
) -> None:
    """Only files that Eigenlab wrote here are replaced: a folder may well hold someone's own data.csv.

    The notes end with a list of those files. It is written first, so that a cancelled run can be repeated.
    """
    try:
        ours = _written_before(folder)
        for name in files:
            check_spared(folder / name, sources)
            if name not in ours and (folder / name).exists():
                raise InputError(
                    Text(
                        "{file} is already there, and is not from Eigenlab; choose another folder.",
                        file=folder / name,
                    )
                )
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            Text("Cannot write to {folder} ({cause}).", folder=folder, cause=error.strerror)
        ) from None
    with replacing(folder / NOTES) as draft:
        if earlier := ", ".join(name for name in ours if name not in files):
            notes = [
                *notes,
                tr(
                    "These files are from an earlier export, perhaps of other numbers: {names}.",
                    names=earlier,
                ),
            ]
        lines = [*notes, "", " ".join([LIST, *sorted({*ours, *files})])]
        draft.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    shares = dict.fromkeys(files, 0.0)

    def write(name: str) -> None:
        def report(share: float) -> None:
            shares[name] = share
            progress(sum(shares.values()) / len(files))

        files[name](folder / name, report)
        report(1)

    # One file's digits are worked out while another's go to the disk.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, files))


def is_ours(file: Path) -> bool:
    """Whether an earlier export wrote this file. If the folder cannot be read, writing will say so."""
    try:
        return file.name in _written_before(file.parent)
    except OSError:
        return False


def _written_before(folder: Path) -> list[str]:
    lines = (folder / NOTES).read_text("utf-8", "replace").splitlines() if (folder / NOTES).is_file() else []
    listed = [line.split()[1:] for line in lines if line.startswith(LIST)]
    return [name for name in listed[-1] if (folder / name).exists()] if listed else []
