"""The clock of the animation."""

from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gui.pages.matrix.store import SceneStore

# After a stall, carry on from where it was instead of jumping.
LONGEST_TICK = 0.1


class Player(QObject):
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
