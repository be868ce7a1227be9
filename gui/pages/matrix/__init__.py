"""The Matrix page: edit a matrix and watch it move space."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent

from engine.core.text import shorten, tr
from engine.teach.matrices.cells import read_matrix
from engine.teach.matrices.descriptions import summary
from engine.teach.matrices.settings import LAYER_PRESETS, MatrixRequest, MatrixSettings
from gui.pages.base import Page
from gui.pages.matrix.controls import MatrixControls
from gui.pages.matrix.playback import PlaybackBar, Player
from gui.pages.matrix.properties import PropertiesPanel
from gui.pages.matrix.store import SceneStore
from gui.pages.matrix.view import MapView
from gui.session import Session
from gui.theme import GAP, TIGHT
from gui.widgets.controls import button, icon_button, label
from gui.widgets.file_dialogs import ask_to_save
from gui.widgets.layouts import card, column, row, side_panel

PROPERTIES_WIDTH = 244
# In a narrower page, as beside a lesson, the properties go under the controls.
WIDE_PAGE = 1120


class MatrixPage(Page[MatrixSettings]):
    """A matrix editor, the animation of its linear map, and the properties of the matrix."""

    Settings = MatrixSettings
    store: SceneStore

    def __init__(self, session: Session) -> None:
        super().__init__(session, store := SceneStore())
        self._restored = _work_in(self.settings)
        self.player = player = Player(store)
        self.view = MapView(store, player)
        self.controls, self.properties = MatrixControls(store, player), PropertiesPanel(store)
        self.playback = PlaybackBar(store, player, self._choose_gif)
        self.sentence, self.caption = label("", "title", wrap=True), label("", "muted", wrap=True)
        self.remove_data = button(
            tr("Remove the data"),
            tr("Move the letter F instead of these points"),
            lambda: store.set(tr("remove the data"), figure=(), caption=""),
            "link",
        )
        self.fit = icon_button(
            "fit", tr("Fit the view"), tr("Bring everything into view (Home)"), partial(self.view.fit, True)
        )
        self.picture_only = icon_button(
            "present", tr("Picture only"), tr("Hide the panels (F)"), self._arrange
        )
        self.picture_only.setCheckable(True)
        for text in (self.sentence, self.caption):
            text.setIndent(TIGHT)
        # Two lines high, so that the picture does not jump under a drag when the sentence changes.
        self.sentence.setMinimumHeight(40)
        policy = self.sentence.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.sentence.setSizePolicy(policy)
        stage = card(
            row((self.sentence, 1), self.fit, self.picture_only, gap=2),
            row((self.caption, 1), self.remove_data),
            (self.view, 1),
            self.playback,
        )
        self._properties_column = column(self.properties)
        self._left_panel = side_panel(self._properties_column, None, width=PROPERTIES_WIDTH)
        self.setLayout(row(self._left_panel, (stage, 1), self.controls))
        session.histories.addStack(store.history)

    @property
    def work(self) -> object:
        return None if (work := _work_in(self.settings)) == self._restored else work

    def play(self) -> None:
        self.player.replay()

    def show_answers(self, shown: bool) -> None:
        self.properties.setVisible(shown)
        self.sentence.setVisible(shown)

    def restore(self, settings: MatrixSettings) -> None:
        """Start afresh from saved settings, with nothing to undo."""
        self.store.history.clear()
        self._restored = _work_in(settings := settings.validated())
        super().restore(settings)
        self.player.seek(1)
        self.view.fit()

    def open_matrix(self, request: str | MatrixRequest) -> None:
        """Show the finished map. Raises InputError, and changes nothing, if it is not a usable matrix."""
        if isinstance(request, str):
            opened = self.settings.with_cells(read_matrix(request), "A")
            opened = replace(opened, expression="A", mode="direct", figure=())
        else:
            opened = self.settings.with_request(request)
        self.store.change(tr("open a matrix"), opened)
        self.player.seek(1)
        self.view.fit()

    def save_gif(self, path: Path) -> None:
        from gui.pages.matrix.gif import save_gif

        self.session.write_file(path, partial(save_gif, path, self.view.frame, self.view.state))

    def _choose_gif(self) -> None:
        ask_to_save(self, tr("Save the animation"), "matrix", {".gif": tr("GIF animation")}, self.save_gif)

    def show_settings(self) -> None:
        scene, settings = self.store.scene, self.settings
        self.sentence.setText(summary(scene.matrix, scene.spectrum))
        self.caption.setText(shorten(settings.caption, 300))
        self.caption.setVisible(bool(settings.caption or settings.figure))
        self.remove_data.setVisible(bool(settings.figure))

    def _arrange(self) -> None:
        wide, picture_only = self.width() >= WIDE_PAGE, self.picture_only.isChecked()
        place = self._properties_column if wide else self.controls.extra_column
        if place.indexOf(self.properties) < 0:
            place.addWidget(self.properties)
        self._left_panel.setVisible(wide and not picture_only)
        self.controls.setVisible(not picture_only)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint() - QSize(
            0 if self._left_panel.isHidden() else PROPERTIES_WIDTH + GAP, 0
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A presenter's clicker sends Page Up and Page Down."""
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Space:
            self.player.toggle()
        elif key in (Qt.Key.Key_Comma, Qt.Key.Key_PageUp):
            self.player.step(-1)
        elif key in (Qt.Key.Key_Period, Qt.Key.Key_PageDown):
            self.player.step(1)
        elif event.text() in ("f", "F") or (key == Qt.Key.Key_Escape and self.picture_only.isChecked()):
            self.view.setFocus()
            self.picture_only.click()
        elif focus := {str(digit): name for digit, name in enumerate(LAYER_PRESETS, 1)}.get(event.text()):
            self.controls.layers.focus_on(focus)
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.view.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.pause()
        super().hideEvent(event)


def _work_in(settings: MatrixSettings) -> object:
    return settings.matrices, settings.expression, settings.vectors
