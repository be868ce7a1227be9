"""The clock of the animation, and the controls that play it."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, QPointF, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from engine.core.text import number, tr
from engine.teach.matrices.settings import SPEEDS, Mode
from gui.icons import icon
from gui.pages.matrix.store import SceneStore
from gui.theme import TIGHT, theme
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import described, icon_button
from gui.widgets.layouts import row

# After a stall, carry on from where it was instead of jumping.
LONGEST_TICK = 0.1
SLIDER_STEPS = 1000
# Half the width of the slider's handle, and how near a stop it snaps, in pixels.
INSET, SNAP_DISTANCE = 7, 5


class Player(QObject):
    """The clock of the animation."""

    # The time has moved, or playing has started or stopped.
    moved = Signal()

    def __init__(self, store: SceneStore) -> None:
        super().__init__(store)
        self._store = store
        # 0 at the identity, 1 at the matrix.
        self.time = 1.0
        self._seconds = self._last_tick = 0.0
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        store.scene_changed.connect(self._follow_scene)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def play(self) -> None:
        """Carry on, or start again from the end."""
        self._seconds = 0.0 if self.time >= 1 else self._store.scene.timeline.seconds_at(self.time)
        self._last_tick = monotonic()
        self._timer.start()
        self.advance(0)

    def replay(self) -> None:
        self.time = 1.0
        self.play()

    def pause(self) -> None:
        self.seek(self.time)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def seek(self, time: float) -> None:
        self._timer.stop()
        self.time = min(max(time, 0.0), 1.0)
        self.moved.emit()

    def step(self, way: int) -> None:
        self.seek(self._store.scene.timeline.next_stop(self.time, way))

    def advance(self, seconds: float) -> None:
        timeline, settings = self._store.scene.timeline, self._store.settings
        self._seconds += seconds * settings.speed
        if settings.loop:
            self._seconds %= timeline.duration
        self.time = timeline.time_at(self._seconds)
        if self.time >= 1 and not settings.loop:
            self._timer.stop()
        self.moved.emit()

    def _tick(self) -> None:
        before, self._last_tick = self._last_tick, monotonic()
        self.advance(min(self._last_tick - before, LONGEST_TICK))

    def _follow_scene(self) -> None:
        """An edit shows its result at once, except that a loop goes on looping."""
        if self.playing and self._store.settings.loop:
            self.play()
        else:
            self.seek(1)


class TimeSlider(QSlider):
    """The time slider, with a tick between stages and a diamond at each collapse."""

    def __init__(self, store: SceneStore, player: Player) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(SLIDER_STEPS)
        self.setSingleStep(SLIDER_STEPS // 100)
        self.setPageStep(SLIDER_STEPS // 10)
        described(self, tr("Time"), tr("From the identity to the matrix. A diamond marks a loss of rank."))
        self._store, self._player = store, player
        self.setFixedHeight(30)
        self.valueChanged.connect(lambda value: player.seek(value / SLIDER_STEPS))

    def x_of(self, time: float) -> float:
        return INSET + time * (self.width() - 2 * INSET)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        stop = min(self._store.scene.timeline.stops, key=lambda time: abs(self.x_of(time) - x))
        self._player.seek(
            stop if abs(self.x_of(stop) - x) <= SNAP_DISTANCE else (x - INSET) / (self.width() - 2 * INSET)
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
                    round(self.x_of(index / len(path.stages))) - 1, 23, 2, 6, QColor(theme().muted)
                )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme().warning))
            for collapse in path.collapses:
                x = self.x_of(collapse.time)
                painter.drawPolygon([QPointF(x, 0), QPointF(x + 4, 4), QPointF(x, 8), QPointF(x - 4, 4)])


class PlaybackBar(QWidget):
    """The playback buttons, the time slider and the choice of path."""

    def __init__(self, store: SceneStore, player: Player, save_gif: Callable[[], object]) -> None:
        super().__init__()
        self._store, self._player = store, player
        self.play = icon_button("play", tr("Play"), tr("Play or pause (Space)"), player.toggle)
        self.play.setIconSize(self.play.iconSize() * 1.35)
        tip = tr("Go back to the last stage or collapse (comma)")
        self.back = icon_button("stop-before", tr("Back"), tip, partial(player.step, -1))
        tip = tr("Go on to the next stage or collapse (full stop)")
        self.forward = icon_button("stop-after", tr("Forward"), tip, partial(player.step, 1))
        self.time = TimeSlider(store, player)
        self.loop = icon_button(
            "loop", tr("Loop"), tr("Play repeatedly"), lambda: store.navigate(loop=not store.settings.loop)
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
                "svd": (tr("SVD"), tr("Play it as a rotation, a scaling and a rotation")),
                "eigen": (tr("Eigen"), tr("Change to the eigenbasis, scale the axes, and change back")),
            },
            self._set_mode,
        )
        self.gif = icon_button("film", tr("Save as a GIF"), tr("Save the animation as a GIF"), save_gif)
        options = self.loop, self.speed, self.mode, self.gif
        self.setLayout(row(self.back, self.play, self.forward, (self.time, 1), *options, gap=TIGHT))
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
            self.time.setValue(round(self._player.time * SLIDER_STEPS))
        if self._player.playing != self._shown_playing:
            self._shown_playing = playing = self._player.playing
            self.play.setIcon(icon("pause" if playing else "play", "accent"))
            self.play.setAccessibleName(tr("Pause") if playing else tr("Play"))
