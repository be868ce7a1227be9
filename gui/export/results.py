"""Exporting the tables, the report and the script of the analysis on show."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.core.progress import Progress, portion
from engine.core.text import tr
from engine.present.export.catalogue import pca_handover
from engine.present.export.folder import check_spared, is_ours, sheet_writers, write_folder
from engine.present.export.handover import Handover, Offer
from engine.present.export.script import SCRIPT
from engine.present.report.document import Document
from gui.export.tables_dialog import TablesDialog
from gui.plots.scores import biplot_of
from gui.session import Session
from gui.widgets.file_dialogs import ask_for_folder, ask_to_replace, ask_to_save

T = TypeVar("T")


def handover_of(session: Session, page: QWidget) -> Handover | None:
    """A page with results of its own hands those over. Elsewhere it is the PCA, once that is fitted."""
    workspace = session.shown.workspace
    # A lesson has one of the pages beside it.
    page = getattr(page, "inner_page", page)
    if hasattr(page, "handover"):
        own: Handover | None = page.handover()
        return own
    state = workspace.state
    if workspace.result and workspace.fitted_recipe == state.recipe:
        return pca_handover(workspace.result, state.recipe, biplot_of(state), state.view.threshold)
    return None


class ResultExport:
    """Each `ask_for` method leads the user to the `save` method below it."""

    def __init__(self, window: QWidget, session: Session, handover: Handover) -> None:
        self._window, self._session, self.handover = window, session, handover
        state = session.shown.workspace.state
        self._stem, self._sources = Path(state.table.name).stem, state.origin.files if state.origin else []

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
        def write(progress: Progress) -> None:
            from engine.present.export.workbook import write_workbook

            sheets = [sheet for offer in offers for sheet in offer.make(portion(progress, 0, 0.05))]
            notes, writing = self.handover.notes, portion(progress, 0.05, 1)
            if as_workbook:
                check_spared(path, self._sources)
                write_workbook(sheets, notes, path, writing)
            else:
                write_folder(path, sheet_writers(sheets), notes, self._sources, writing)

        self._session.write_file(path, write)

    def ask_for_script(self) -> None:
        if (script := self.handover.script) is None:
            self._session.alert(tr("A comparison has no script. Choose one method, and export that."))
            return

        def save(folder: Path) -> None:
            def write(progress: Progress) -> None:
                write_folder(folder, script().writers(), self.handover.notes, self._sources, progress)

            self._session.write_file(folder, write)

        def place(folder: Path) -> None:
            # A script is there to be edited, so an earlier one may hold work of the user's.
            if is_ours(folder / SCRIPT):
                ask_to_replace(self._window, folder / SCRIPT, partial(save, folder))
            else:
                save(folder)

        ask_for_folder(self._window, tr("Choose a folder for analysis.py and data.csv"), place)

    def ask_for_report(self) -> None:
        kinds = {".html": tr("Web pages"), ".pdf": tr("PDF documents")}
        ask_to_save(self._window, tr("Save the report"), f"{self._stem}-report", kinds, self.save_report)

    def save_report(self, path: Path) -> None:
        from gui.export.report import draw, save_report

        def work_then(work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
            self._session.runner.submit(("report", path), work, done, label=tr("Writing the report"))

        def draw_next(document: Document, images: list[QImage]) -> None:
            """One picture a turn, so that the window stays responsive and the work can be cancelled."""
            if len(images) < len(document.pictures):
                images.append(draw(document.pictures[len(images)]))
                work_then(lambda progress: None, lambda _: draw_next(document, images))
            else:
                self._session.write_file(path, partial(save_report, document, images, path))

        work_then(self.handover.report, lambda document: draw_next(document, []))
