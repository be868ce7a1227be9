"""Exporting the tables, the report and the script of the analysis on show."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TypeVar

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress, portion
from engine.core.text import listing, tr
from engine.present.export.folder import ConflictError, Destination, Writer
from engine.present.export.handover import Handover, Offer, fingerprint
from engine.present.export.sheets import Sheet, csv_writers
from engine.present.report.document import Document
from gui.export.tables_dialog import TablesDialog
from gui.session import Session
from gui.widgets.file_dialogs import ask_for_folder, ask_to_replace, ask_to_save

T = TypeVar("T")


class ResultExport:
    """Each `ask_for` method leads the user to the `save` method below it."""

    def __init__(self, window: QWidget, session: Session, handover: Handover, project: Path | None) -> None:
        self._window, self._session, self.handover = window, session, handover
        state = session.shown.workspace.state
        self._stem, self._inputs = (
            Path(state.table.name).stem,
            [*session.shown.inputs, *filter(None, [project])],
        )
        self._fingerprint = partial(fingerprint, state.table, state.recipe, str(handover.notes[0]))

    def ask_for_tables(self) -> None:
        def place(offers: Sequence[Offer], as_workbook: bool) -> None:
            save = partial(self.save_tables, offers, as_workbook)
            if as_workbook:
                kinds = {".xlsx": tr("Excel workbooks")}
                ask_to_save(self._window, tr("Save the workbook"), f"{self._stem}-results", kinds, save)
            else:
                ask_for_folder(self._window, tr("Choose a folder for the CSV files"), save)

        TablesDialog(self._window, self.handover.tables, place).open()

    def save_tables(self, offers: Sequence[Offer], as_workbook: bool, path: Path) -> None:
        def sheets(progress: Progress) -> list[Sheet]:
            return [sheet for offer in offers for sheet in offer.make(portion(progress, 0, 0.05))]

        def write(path: Path, progress: Progress) -> None:
            from engine.present.export.workbook import write_workbook

            write_workbook(sheets(progress), self.handover.notes, path, portion(progress, 0.05, 1))

        if as_workbook:
            self._session.export_file(path, write)
        else:
            self._save_folder(path, lambda progress: csv_writers(sheets(progress), path))

    def _save_folder(
        self, folder: Path, files: Callable[[Progress], Mapping[Path, Writer]], consent: Sequence[Path] = ()
    ) -> None:
        def write(progress: Progress) -> None:
            Destination(folder, (), self._inputs, consent).write(
                files(progress),
                self.handover.notes,
                self._fingerprint(),
                portion(progress, 0.05, 1),
                adding=True,
            )

        def failed(error: InputError) -> None:
            if not isinstance(error, ConflictError):
                self._session.alert(str(error))
                return
            replaced, removed = (
                listing([path.name for path in paths], 8) for paths in (error.files, error.stale)
            )
            lines = [
                tr(
                    "Edited, or not known to be from Eigenlab, and will be replaced: {names}.", names=replaced
                ),
                tr("From another analysis, and will be removed: {names}.", names=removed),
            ]
            ask_to_replace(
                self._window,
                tr("Replace files in {name}?", name=folder.name),
                "\n\n".join(compress(lines, (error.files, error.stale))),
                partial(self._save_folder, folder, files, [*error.files, *error.stale]),
            )

        self._session.write_file(folder, write, failed=failed)

    def ask_for_script(self) -> None:
        if (script := self.handover.script) is None:
            self._session.alert(tr("A comparison has no script. Choose one method, and export that."))
            return
        ask_for_folder(
            self._window,
            tr("Choose a folder for analysis.py and data.csv"),
            lambda folder: self._save_folder(folder, lambda progress: script().writers(folder)),
        )

    def ask_for_report(self) -> None:
        kinds = {".html": tr("Web pages"), ".pdf": tr("PDF documents")}
        ask_to_save(self._window, tr("Save the report"), f"{self._stem}-report", kinds, self.save_report)

    def save_report(self, path: Path) -> None:
        from gui.export.report import draw, save_report

        def work_then(work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
            self._session.runner.submit(
                ("report", path), work, done, label=tr("Writing the report"), effect="file"
            )

        def draw_next(document: Document, images: list[QImage]) -> None:
            """One picture a turn, so that the window stays responsive and the work can be cancelled."""
            if len(images) < len(document.pictures):
                images.append(draw(document.pictures[len(images)]))
                work_then(lambda progress: None, lambda _: draw_next(document, images))
            else:
                self._session.export_file(path, partial(save_report, document, images))

        work_then(self.handover.report, lambda document: draw_next(document, []))
