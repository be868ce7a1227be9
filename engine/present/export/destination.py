"""Writing the files of an export: all of them or none, and never over anyone's work.

A hidden record beside each export holds the checksums of its files. A file that still matches is Eigenlab's
to replace. New files are written to a staging folder, and renamed into place once all are complete.
"""

import glob
import hashlib
import os
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import msgspec

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.text import Text, tr
from engine.io.atomic import Writer, errors_naming, is_among, require_not_input, require_writable, write_bytes

NOTES = "eigenlab-notes.txt"
# The last line of the notes starts with this, and lists the export's files.
FILE_LIST = "files:"
INCOMPLETE = Text(
    "INCOMPLETE: an export to this folder was interrupted, and files are missing. Export again."
)


class ConflictError(InputError):
    """An export needs the user's consent to replace `files`, and to remove `stale` ones."""

    def __init__(self, files: Sequence[Path], stale: Sequence[Path]) -> None:
        super().__init__(
            Text(
                "Changed since Eigenlab wrote it, or not known to be from Eigenlab: {files}. "
                "Write somewhere else, or add --overwrite.",
                files=", ".join(map(str, files)),
            )
        )
        self.files, self.stale = files, stale


@dataclass(frozen=True)
class _Record:
    """The SHA-256 checksums of an export's files. While it is being replaced, a file has two."""

    checksums: dict[str, list[str]] = field(default_factory=dict)
    # The fingerprint of the analysis that they came from.
    analysis: str = ""


def _record_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.checksums")


def _read_record(path: Path) -> _Record:
    try:
        return msgspec.json.decode(_record_path(path).read_bytes(), type=_Record)
    except (OSError, msgspec.DecodeError, UnicodeError):
        return _Record()


def _key(path: Path) -> str:
    """A file's name in a record. JSON cannot hold a name that is not valid Unicode."""
    return os.fsencode(path.name).decode(errors="backslashreplace")


class Destination:
    """Where one export goes: a folder with notes, files that the user named, or both."""

    def __init__(
        self,
        folder: Path | None,
        named: Sequence[Path] = (),
        inputs: Sequence[Path] = (),
        overwrite: bool | Collection[Path] = False,
    ) -> None:
        """`overwrite` consents to the loss of any file that is in the way, or of those listed."""
        self.folder, self._named, self._inputs, self._overwrite = folder, named, inputs, overwrite
        self._checksums: dict[object, str] = {}

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse now, before long work, if the named files or these in the folder may not be written."""
        self._check([self.folder / name for name in names] if self.folder else [])

    def write(
        self,
        files: Mapping[Path, Writer],
        notes: Sequence[object] = (),
        analysis: str = "",
        progress: Progress = no_progress,
    ) -> None:
        """Write the files, and remove the unchanged remains of the folder's earlier export.

        Given the fingerprint of an `analysis`, they stay if they share it, and otherwise need consent to go.
        """
        self._check(files, self._earlier_files(files, analysis)[1] if analysis else [])
        with _Transaction() as transaction:
            if self.folder:
                transaction.make_folder(self.folder)
            drafts = {path: transaction.draft(self._owner(self._place(path)), path.suffix) for path in files}
            self._write_drafts(files, drafts, progress)
            # Writing can take minutes, in which a file may have been edited.
            self._check(files)
            self._commit(transaction, drafts, notes, analysis)

    def _check(self, paths: Iterable[Path], to_remove: Sequence[Path] = ()) -> None:
        conflicts = []
        for path in dict.fromkeys([*paths, *self._named, *([self.folder / NOTES] if self.folder else [])]):
            with errors_naming(path):
                require_not_input(path, self._inputs)
                require_writable(path)
                if not (self.folder and _real(self.folder).is_relative_to(_real(path.parent))):
                    # Only the export's folder is created, so any other must exist.
                    path.parent.stat()
                if path.exists() and self._overwrite is not True and not self._is_ours(self._place(path)):
                    conflicts.append(path)
        allowed = self._overwrite or ()
        if allowed is not True and any(path not in allowed for path in (*conflicts, *to_remove)):
            raise ConflictError(conflicts, to_remove)

    def _write_drafts(
        self, files: Mapping[Path, Writer], drafts: Mapping[Path, Path], progress: Progress
    ) -> None:
        shares = dict.fromkeys(files, 0.0)

        def write(path: Path) -> None:
            def report(share: float) -> None:
                shares[path] = share
                progress(sum(shares.values()) / len(files))

            with errors_naming(path):
                files[path](drafts[path], report)
                if path.exists():
                    shutil.copymode(path, drafts[path])
            # Here, so that it overlaps with other files' writing.
            self._checksum(drafts[path])
            report(1)

        # One table is formatted while another goes to the disk. Other files stay on this thread, as Qt needs.
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(write, [path for path in files if path.suffix == ".csv"]))
        for path in files:
            if path.suffix != ".csv":
                write(path)

    def _commit(
        self,
        transaction: "_Transaction",
        drafts: Mapping[Path, Path],
        notes: Sequence[object],
        analysis: str,
    ) -> None:
        new = {self._place(path): draft for path, draft in drafts.items()}
        kept, stale, others = self._earlier_files(drafts, analysis)
        warning = {}
        if self.folder:
            place = self._place(self.folder / NOTES)
            listed = [*kept, *(path for path in new if path.parent == place.parent)]
            warning[place] = transaction.prepare(place, f"{INCOMPLETE}\n".encode())
            # Last, so that the warning stands until every other file is in place.
            new[place] = transaction.prepare(place, _notes_text(notes, listed, others))
        interim, final = {}, {}
        for owner in dict.fromkeys(map(self._owner, new)):
            either, last = _read_record(owner).checksums, {}
            for path, content in [*warning.items(), *((path, path) for path in kept), *new.items()]:
                if self._owner(path) == owner:
                    last[_key(path)] = [self._checksum(content)]
                    either.setdefault(_key(path), []).append(self._checksum(content))
            record = _record_path(owner)
            interim[record] = transaction.prepare(owner, msgspec.json.encode(_Record(either)))
            final[record] = transaction.prepare(owner, msgspec.json.encode(_Record(last, analysis)))
        for path, draft in (interim | warning).items():
            transaction.install(draft, path)
        # The folder's old files all go before any new one comes, so that even a kill leaves no mixture.
        for path in (*stale, *new):
            if path != self._owner(path) and os.path.lexists(path):
                transaction.remove(path, self._owner(path))
        for path, draft in (new | final).items():
            transaction.install(draft, path)

    def _place(self, path: Path) -> Path:
        """The name to replace. A named file is written through a link; a link in the folder is replaced."""
        return _real(path) if path in self._named else _real(path.parent) / path.name

    def _owner(self, path: Path) -> Path:
        """The file whose record covers this one: itself if the user named it, or else the folder's notes."""
        return path if path in map(_real, self._named) else _real(path.parent) / NOTES

    def _checksum(self, path: Path) -> str:
        with errors_naming(path):
            status = path.stat()
            version = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if version not in self._checksums:
                with path.open("rb") as file:
                    self._checksums[version] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._checksums[version]

    def _is_ours(self, path: Path) -> bool:
        known = _read_record(self._owner(path)).checksums.get(_key(path), [])
        return bool(known) and path.is_file() and self._checksum(path) in known

    def _earlier_files(self, written: Iterable[Path], analysis: str) -> tuple[list[Path], ...]:
        """Sort the folder's earlier files that are not written again.

        Return those of this same analysis, the stale ones, and those that are not Eigenlab's to remove.
        """
        kept, stale, others = groups = list[Path](), list[Path](), list[Path]()
        if self.folder and self.folder.is_dir():
            with errors_naming(self.folder):
                notes = self._place(self.folder / NOTES)
                record, replaced = _read_record(notes), {notes, *map(self._place, written)}
                names = {*record.checksums, *_listed_in(notes)}
                # Starting from the folder's own files, a record cannot name one outside it.
                present = sorted(set(notes.parent.iterdir()) - replaced)
            for path in (path for path in present if _key(path) in names):
                if not self._is_ours(path):
                    others.append(path)
                elif analysis and record.analysis == analysis:
                    kept.append(path)
                else:
                    (others if is_among(path, self._inputs) else stale).append(path)
        return groups


def _real(path: Path) -> Path:
    # Path.resolve raises RuntimeError on a loop of links.
    return Path(os.path.realpath(path))


def _listed_in(notes: Path) -> list[str]:
    lines = notes.read_text("utf-8", "replace").splitlines() if notes.is_file() else []
    return next((line.split()[1:] for line in reversed(lines) if line.startswith(FILE_LIST)), [])


def _notes_text(notes: Sequence[object], files: Sequence[Path], others: Sequence[Path]) -> bytes:
    lines = list(notes)
    if others:
        names = ", ".join(map(_key, others))
        lines.append(
            tr(
                "These files are from an earlier export, and may describe another analysis: {names}.",
                names=names,
            )
        )
    lines += ["", " ".join([FILE_LIST, *sorted(map(_key, [*files, *others]))])]
    return "".join(f"{line}{os.linesep}" for line in lines).encode(errors="replace")


class _Transaction:
    """Renames files, and renames them back if the block raises. Undoing needs no free space."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._staging: dict[Path, Path] = {}
        self._undo: list[tuple[Path, Path]] = []

    def make_folder(self, folder: Path) -> None:
        with errors_naming(folder):
            for path in [*reversed(folder.parents), folder]:
                if not path.is_dir():
                    path.mkdir(exist_ok=True)
                    self._cleanup.callback(_remove_if_empty, path)

    def draft(self, owner: Path, suffix: str = "") -> Path:
        """Return an unused path on the same disk as `owner`. Writers tell the format from its suffix."""
        if owner not in self._staging:
            # What a killed export left behind.
            for leftover in owner.parent.glob(f".{glob.escape(owner.name)}.{'?' * 8}.staging"):
                shutil.rmtree(leftover, ignore_errors=True)
            self._staging[owner] = staging = owner.with_name(f".{owner.name}.{uuid4().hex[:8]}.staging")
            self._cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
            with errors_naming(owner):
                staging.mkdir()
        return self._staging[owner] / (uuid4().hex + suffix)

    def prepare(self, owner: Path, content: bytes) -> Path:
        with errors_naming(owner):
            write_bytes(content, draft := self.draft(owner))
        return draft

    def install(self, draft: Path, path: Path) -> None:
        with errors_naming(path):
            if path.exists():
                backup = Path(shutil.copy2(path, draft.with_name(uuid4().hex)))
                self._rename(draft, path, undo=(backup, path))
            else:
                self._rename(draft, path, undo=(path, draft))

    def remove(self, path: Path, owner: Path) -> None:
        with errors_naming(path):
            self._rename(path, backup := self.draft(owner), undo=(backup, path))

    def _rename(self, source: Path, target: Path, undo: tuple[Path, Path]) -> None:
        try:
            source.replace(target)
        finally:
            # Ctrl+C can arrive just after the rename.
            if not os.path.lexists(source):
                self._undo.append(undo)

    def __enter__(self) -> "_Transaction":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        # If one step cannot be undone, the rest stay, and with them the warning in the notes.
        with suppress(OSError):
            for source, target in reversed(self._undo if kind else []):
                source.replace(target)
        self._cleanup.close()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
