"""Playing, pausing and scrubbing, and the choice of path."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from engine.core.text import number, tr
from engine.teach.matrices.settings import SPEEDS, Mode
from gui.icons import icon
from gui.pages.matrix.player import Player
from gui.pages.matrix.store import SceneStore
from gui.theme import TIGHT, colour, theme
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import described, icon_button
from gui.widgets.layouts import row

NOTCHES = 1000
# Half the width of the slider's handle, and how near a stop draws it in, in pixels.
INSET, PULL = 7, 5


class Scrubber(QSlider):
    """The time, with a tick between stages and a diamond at each collapse."""

    def __init__(self, store: SceneStore, player: Player) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(NOTCHES)
        self.setSingleStep(NOTCHES // 100)
        self.setPageStep(NOTCHES // 10)
        described(
            self,
            tr("Time"),
            tr("From the identity at the left to the matrix at the right. A diamond is a collapse."),
        )
        self._store, self._player = store, player
        self.setFixedHeight(30)
        self.valueChanged.connect(lambda value: player.seek(value / NOTCHES))

    def x_of(self, time: float) -> float:
        return INSET + time * (self.width() - 2 * INSET)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        stop = min(self._store.scene.timeline.stops, key=lambda time: abs(self.x_of(time) - x))
        self._player.seek(
            stop if abs(self.x_of(stop) - x) <= PULL else (x - INSET) / (self.width() - 2 * INSET)
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        path = self._store.scene.path
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in range(1, len(path.stages)):
                painter.fillRect(
                    round(self.x_of(index / len(path.stages))) - 1, 23, 2, 6, colour(theme().muted)
                )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(theme().warning))
            for collapse in path.collapses:
                x = self.x_of(collapse.time)
                painter.drawPolygon([QPointF(x, 0), QPointF(x + 4, 4), QPointF(x, 8), QPointF(x - 4, 4)])


class Transport(QWidget):
    def __init__(self, store: SceneStore, player: Player, save_gif: Callable[[], object]) -> None:
        super().__init__()
        self._store, self._player = store, player
        self.play = icon_button("play", tr("Play"), tr("Play or pause (Space)"), player.toggle)
        self.play.setIconSize(self.play.iconSize() * 1.35)
        self.back = icon_button(
            "stop-before",
            tr("Back"),
            tr("Go back to the last stage or collapse (comma)"),
            partial(player.step, -1),
        )
        self.on = icon_button(
            "stop-after",
            tr("Forward"),
            tr("Go on to the next stage or collapse (full stop)"),
            partial(player.step, 1),
        )
        self.time = Scrubber(store, player)
        self.loop = icon_button(
            "loop",
            tr("Loop"),
            tr("Play again and again"),
            lambda: store.navigate(loop=not store.settings.loop),
        )
        self.loop.setCheckable(True)
        self.speed = DropDown[float](
            tr("Speed"),
            tr("How fast it plays"),
            lambda speed: store.navigate(speed=speed),
            {speed: f"{number(speed)}×" for speed in SPEEDS},
        )
        self.speed.setFixedWidth(74)
        self.mode = SegmentedControl[Mode](
            tr("Path"),
            {
                "direct": (tr("Direct"), tr("Go straight to the matrix; a product plays factor by factor")),
                "svd": (tr("SVD"), tr("Play it as a turn, a stretch and a turn")),
                "eigen": (
                    tr("Eigen"),
                    tr("Carry the eigenvectors onto the axes, stretch them, and carry them back"),
                ),
            },
            self._set_mode,
        )
        self.gif = icon_button("film", tr("Save as a GIF"), tr("Save the animation as a GIF"), save_gif)
        self.setLayout(
            row(
                self.back,
                self.play,
                self.on,
                (self.time, 1),
                self.loop,
                self.speed,
                self.mode,
                self.gif,
                gap=TIGHT,
            )
        )
        self._shown_playing: bool | None = None
        player.moved.connect(self._show_time)
        store.changed.connect(self._refresh)
        self._refresh()
        self._show_time()

    def _set_mode(self, mode: Mode) -> None:
        self._store.set(tr("path"), mode=mode)
        self._player.replay()

    def _refresh(self) -> None:
        settings = self._store.settings
        self.loop.setChecked(settings.loop)
        self.speed.show_value(settings.speed)
        self.mode.show_value(settings.mode)
        self.time.update()

    def _show_time(self) -> None:
        with QSignalBlocker(self.time):
            self.time.setValue(round(self._player.time * NOTCHES))
        if self._player.playing != self._shown_playing:
            self._shown_playing = playing = self._player.playing
            self.play.setIcon(icon("pause" if playing else "play", "accent"))
            self.play.setAccessibleName(tr("Pause") if playing else tr("Play"))
