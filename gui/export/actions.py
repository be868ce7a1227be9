"""The Export menu, and the menu of a plot. What they need is loaded when first used."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.export.conventions import headline
from engine.methods.shortlists import selection_sentences
from engine.notices import InputError
from engine.progress import Progress, portion
from engine.text import tr
from gui.session import Session
from gui.widgets.controls import add_action
from gui.widgets.file_dialogs import ask_for_folder, ask_to_save

if TYPE_CHECKING:
    from PySide6.QtGui import QImage

    from engine.export.handover import Handover, Offer
    from engine.report.document import Document
    from gui.export.figures import Figure
    from gui.plots.canvas import Canvas

T = TypeVar("T")


class Exports(QObject):
    def __init__(self, window: QWidget, session: Session, current_page: Callable[[], QWidget]) -> None:
        super().__init__(window)
        self._window, self._session, self._current_page = window, session, current_page
        self.menu = menu = QMenu(tr("&Export"), window)
        add_action(menu, tr("&Figure…"), self.choose_figure, "Ctrl+Shift+F")
        add_action(menu, tr("&Copy the figure"), self.copy_plot, "Ctrl+Shift+C")
        menu.addSeparator()
        self._need_table = [
            add_action(
                menu, tr("&Tables…"), partial(self._with_results, self._choose_tables), "Ctrl+Shift+T"
            ),
            add_action(menu, tr("&Report…"), partial(self._with_results, self._name_report), "Ctrl+Shift+R"),
            add_action(menu, tr("&Python script…"), partial(self._with_results, self._place_script)),
        ]
        session.shown_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in self._need_table:
            action.setEnabled(self._session.shown.workspace.is_open)

    def _plots(self, first: "Canvas | None" = None) -> "list[Canvas]":
        """The plots on show: the one asked for or in focus, then the largest."""
        from gui.plots.canvas import Canvas

        shown = [plot for plot in self._window.findChildren(Canvas) if plot.isVisible() and not plot.message]
        return sorted(
            shown, key=lambda plot: (plot is not first, not plot.hasFocus(), -plot.width() * plot.height())
        )

    def show_menu(self, widget: QWidget | None, place: QPoint) -> None:
        for plot in self._plots():
            if widget and (widget is plot or plot.isAncestorOf(widget)):
                menu = QMenu(self._window)
                add_action(menu, tr("Save as a &figure…"), partial(self.choose_figure, plot))
                add_action(menu, tr("&Copy the figure"), partial(self.copy_plot, plot))
                menu.aboutToHide.connect(menu.deleteLater)
                menu.popup(place)

    def caption(self, plot: "Canvas") -> str:
        workspace, subject = self._session.shown.workspace, plot.subject
        selections = []
        if subject is None and workspace.result:
            subject = f"{workspace.result.table.name}: {headline(workspace.result, workspace.fitted_recipe)}"
            selections = selection_sentences(workspace.result.table, workspace.fitted_recipe)
        parts = (plot.accessibleName(), subject or "", plot.figure_note(), *selections)
        return " ".join(part.removesuffix(".") + "." for part in parts if part)

    def choose_figure(self, plot: "Canvas | None" = None) -> None:
        from gui.export.figure_dialog import FigureDialog

        if plots := self._plots(plot):
            FigureDialog(self._window, plots, self.caption, self._name_figure, self._copy).open()
        else:
            self._session.alert(tr("There is no plot on this page."))

    def copy_plot(self, plot: "Canvas | None" = None) -> None:
        from gui.export.figure_dialog import remembered_figure

        if plots := self._plots(plot):
            self._copy(remembered_figure(plots[0], self.caption(plots[0])))
        else:
            self._session.alert(tr("There is no plot on this page."))

    def _copy(self, figure: "Figure") -> None:
        try:
            QApplication.clipboard().setImage(figure.image())
            self._session.confirm(tr("Figure copied"))
        except InputError as error:
            self._session.alert(str(error))

    def _name_figure(self, figure: "Figure", suffix: str) -> None:
        from gui.export.figure_dialog import format_names

        stem = "-".join(figure.canvas.accessibleName().lower().replace("/", " ").split())
        kinds = {suffix: ""} | format_names()
        ask_to_save(self._window, tr("Save the figure"), stem, kinds, partial(self.save_figure, figure))

    def save_figure(self, figure: "Figure", path: Path) -> None:
        from gui.export.figures import save_figure

        try:
            content = figure.content(path.suffix)
        except InputError as error:
            self._session.alert(str(error))
        else:
            self._session.write_file(path, lambda progress: save_figure(content, path))

    def _with_results(self, act: "Callable[[Handover], object]") -> None:
        """A page with results of its own hands those over. Elsewhere it is the PCA."""
        from engine.export.catalogue import pca_handover
        from gui.plots.scores import biplot_of

        workspace, page = self._session.shown.workspace, self._current_page()
        # A lesson has one of the pages beside it.
        page = getattr(page, "inner_page", page)
        handover = None
        if hasattr(page, "handover"):
            handover = page.handover()
        elif workspace.result and workspace.fitted_recipe == workspace.state.recipe:
            state = workspace.state
            handover = pca_handover(workspace.result, state.recipe, biplot_of(state), state.view.threshold)
        if handover:
            act(handover)
        else:
            self._session.alert(tr("There is no finished result to export yet."))

    @property
    def _stem(self) -> str:
        return Path(self._session.shown.workspace.state.table.name).stem

    @property
    def _sources(self) -> list[Path]:
        origin = self._session.shown.workspace.state.origin
        return origin.files if origin else []

    def _choose_tables(self, handover: "Handover") -> None:
        from gui.export.tables_dialog import TablesDialog

        def place(offers: "Sequence[Offer]", as_workbook: bool) -> None:
            save = partial(self.save_tables, offers, handover.notes, as_workbook)
            if as_workbook:
                kinds = {".xlsx": tr("Excel workbooks")}
                ask_to_save(self._window, tr("Save the workbook"), f"{self._stem}-results", kinds, save)
            else:
                ask_for_folder(self._window, tr("Choose a folder for the CSV files"), save)

        TablesDialog(self._window, handover.tables, place).open()

    def save_tables(
        self, offers: "Sequence[Offer]", notes: Sequence[object], as_workbook: bool, path: Path
    ) -> None:
        sources = self._sources

        def write(progress: Progress) -> None:
            from engine.export.folder import check_spared, sheet_writers, write_folder
            from engine.export.workbook import write_workbook

            sheets = [sheet for offer in offers for sheet in offer.make(portion(progress, 0, 0.05))]
            if as_workbook:
                check_spared(path, sources)
                write_workbook(sheets, notes, path, portion(progress, 0.05, 1))
            else:
                write_folder(path, sheet_writers(sheets), notes, sources, portion(progress, 0.05, 1))

        self._session.write_file(path, write)

    def _place_script(self, handover: "Handover") -> None:
        from engine.export.folder import write_folder

        make, sources = handover.script, self._sources
        if make is None:
            self._session.alert(tr("A comparison has no script. Choose one method, and export that."))
            return

        def save(folder: Path) -> None:
            self._session.write_file(
                folder,
                lambda progress: write_folder(folder, make().writers(), handover.notes, sources, progress),
            )

        ask_for_folder(self._window, tr("Choose a folder for analysis.py and data.csv"), save)

    def _name_report(self, handover: "Handover") -> None:
        kinds = {".html": tr("Web pages"), ".pdf": tr("PDF documents")}
        save = partial(self.save_report, handover)
        ask_to_save(self._window, tr("Save the report"), f"{self._stem}-report", kinds, save)

    def save_report(self, handover: "Handover", path: Path) -> None:
        from gui.export.report import draw, save_report

        def work_then(work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
            self._session.runner.submit(("write", path), work, done, label=tr("Writing the report"))

        def draw_next(document: "Document", images: "list[QImage]") -> None:
            """One picture a turn, so that the window stays responsive and the work can be cancelled."""
            if len(images) < len(document.pictures):
                images.append(draw(document.pictures[len(images)]))
                work_then(lambda progress: None, lambda _: draw_next(document, images))
            else:
                self._session.write_file(path, partial(save_report, document, images, path))

        work_then(handover.report, lambda document: draw_next(document, []))
