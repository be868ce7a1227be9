"""The Export menu, and the menu of a plot. What they need is loaded when first used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.core.notices import InputError
from engine.core.text import tr
from engine.present.conventions import headline
from engine.stats.methods.feature_selections import selection_sentences
from gui.pages.base import Page
from gui.session import Session
from gui.widgets.controls import add_action
from gui.widgets.file_dialogs import ask_to_save

if TYPE_CHECKING:
    from gui.export.figures import Figure
    from gui.export.results import ResultExport
    from gui.plots.canvas import Canvas


class Exports(QObject):
    """The Export menu and its actions."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        current_page: Callable[[], Page[Any]],
        project_file: Callable[[], Path | None],
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._current_page = window, session, current_page
        self._project_file = project_file
        self._rewordings: dict[str, str] = {}
        self.menu = menu = QMenu(tr("&Export"), window)
        add_action(menu, tr("&Figure…"), self.choose_figure, "Ctrl+Shift+F")
        add_action(menu, tr("&Copy the figure"), self.copy_plot, "Ctrl+Shift+C")
        menu.addSeparator()
        self._need_table = [
            add_action(menu, text, partial(self._export, ask), keys)
            for text, ask, keys in [
                (tr("&Tables…"), lambda export: export.ask_for_tables(), "Ctrl+Shift+T"),
                (tr("&Report as HTML or PDF…"), lambda export: export.ask_for_report(), "Ctrl+Shift+R"),
                (tr("&Python script…"), lambda export: export.ask_for_script(), ""),
            ]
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
            FigureDialog(
                self._window, plots, self.caption, self._rewordings, self._name_figure, self._copy
            ).open()
        else:
            self._session.alert(tr("There is no plot on this page."))

    def copy_plot(self, plot: "Canvas | None" = None) -> None:
        from gui.export.figure_dialog import remembered_figure

        if plots := self._plots(plot):
            caption = self.caption(plots[0])
            self._copy(remembered_figure(plots[0], self._rewordings.get(caption, caption)))
        else:
            self._session.alert(tr("There is no plot on this page."))

    def _copy(self, figure: "Figure") -> None:
        try:
            QApplication.clipboard().setImage(figure.image())
            self._session.confirm(tr("Figure copied"))
        except InputError as error:
            self._session.alert(str(error))

    def _name_figure(self, figure: "Figure", suffix: str) -> None:
        from gui.export.figures import FORMATS

        stem = "-".join(figure.canvas.accessibleName().lower().replace("/", " ").split())
        kinds = {kind: str(FORMATS[kind]) for kind in (suffix, *FORMATS)}
        ask_to_save(self._window, tr("Save the figure"), stem, kinds, partial(self.save_figure, figure))

    def save_figure(self, figure: "Figure", path: Path) -> None:
        from gui.export.figures import save_figure

        try:
            content = figure.content(path.suffix)
        except InputError as error:
            self._session.alert(str(error))
        else:
            self._session.export_file(path, lambda path, progress: save_figure(content, path))

    def results(self) -> "ResultExport | None":
        from gui.export.results import ResultExport

        bundle = self._current_page().export_bundle()
        return ResultExport(self._window, self._session, bundle, self._project_file()) if bundle else None

    def _export(self, ask: "Callable[[ResultExport], object]") -> None:
        if export := self.results():
            ask(export)
        else:
            self._session.alert(tr("There is no finished result to export yet."))
