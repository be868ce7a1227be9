"""Takes long work off the UI thread."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from engine.core.memory import ran_out_of_memory
from engine.core.notices import InputError
from engine.core.progress import CancelledError, Progress
from engine.core.text import Text

T = TypeVar("T")
# What would be lost if a job were dropped: an edit of the table, a file, or nothing that is not redone.
Effect = Literal["edit", "file", None]
NO_MEMORY = Text("There is not enough memory for this. Nothing is lost; close other programs and try again.")
# Milliseconds before idle work goes on, in which the picture that other work has made gets painted.
PAINT_MS = 15
# How often waiting work checks whether it is still wanted, in seconds.
POLL_SECONDS = 0.05
# Some are spare, because a stale job can be inside a library call that cannot be stopped.
THREADS = 4


@dataclass(eq=False)
class Job:
    """One run of the work under a key. A newer job with that key makes it stale."""

    key: Hashable
    label: str
    done: Callable[[Any], object]
    failed: Callable[[InputError], object] | None
    cancelled: Callable[[], object] | None
    background: bool
    effect: Effect
    # If given, the work pauses at each report of progress until this is set.
    gate: Event | None
    started: float = field(default_factory=time.monotonic)
    share: float = 0.0
    stale: bool = False
    succeeded: bool = False

    def report(self, share: float) -> None:
        while self.gate and not self.stale and not self.gate.wait(POLL_SECONDS):
            pass
        if self.stale:
            raise CancelledError
        self.share = max(self.share, share)


class Runner(QObject):
    """Runs jobs on worker threads, at most one for each key, and delivers their answers on the UI thread."""

    jobs_changed = Signal()
    # An InputError from a job that had no handler of its own.
    failed = Signal(object)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs: dict[Hashable, Job] = {}
        self._foreground = ThreadPoolExecutor(THREADS, "eigenlab")
        # A lane of its own, so that statistics never queue ahead of a refit.
        self._background = ThreadPoolExecutor(1, "eigenlab-background")
        self._closed = False
        self._idle, self._idle_timer = Event(), QTimer(self, singleShot=True, interval=PAINT_MS)
        self._idle_timer.timeout.connect(self._idle.set)
        self.jobs_changed.connect(self._track_idleness)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def jobs(self) -> list[Job]:
        return list(self._jobs.values())

    def is_running(self, key: Hashable) -> bool:
        return key in self._jobs

    def submit(
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        label: str = "",
        failed: Callable[[InputError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        background: bool = False,
        when_idle: bool = False,
        effect: Effect = None,
    ) -> None:
        """Run work(progress) in place of any job with the same key. The callbacks run on the UI thread.

        A job with a label shows its progress, and the user can cancel it. `work` must not touch Qt objects.
        A job `when_idle` is a background job that also pauses while any foreground job runs.
        """
        if self._closed:
            return
        if previous := self._jobs.get(key):
            previous.stale = True
        if when_idle:
            self._idle.clear()
        gate = self._idle if when_idle else None
        job = self._jobs[key] = Job(
            key, label, done, failed, cancelled, background or when_idle, effect, gate
        )
        (self._background if job.background else self._foreground).submit(self._run, job, work)
        self.jobs_changed.emit()

    def drop(self, key: Hashable) -> None:
        """Stop a job whose answer is no longer wanted."""
        if job := self._jobs.pop(key, None):
            job.stale = True
            self.jobs_changed.emit()

    def cancel(self) -> None:
        """Stop the work that the user can see."""
        for job in self.jobs:
            if job.label and not job.stale:
                self.drop(job.key)
                if job.cancelled:
                    job.cancelled()

    def shut_down(self) -> None:
        self._closed = True
        for job in self.jobs:
            self.drop(job.key)
        for lane in (self._foreground, self._background):
            lane.shutdown(cancel_futures=True)

    def _track_idleness(self) -> None:
        if all(job.background for job in self.jobs):
            self._idle_timer.start()
        else:
            self._idle_timer.stop()
            self._idle.clear()

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        answer, error = None, None
        try:
            job.report(0)
            answer = work(job.report)
        except CancelledError:
            return
        except Exception as raised:
            error = InputError(NO_MEMORY) if ran_out_of_memory(raised) else raised
        if not job.stale:
            self._ended.emit(job, [answer], error)

    def _deliver(self, job: Job, answer: list[object], error: Exception | None) -> None:
        if job.stale:
            return
        del self._jobs[job.key]
        try:
            owner = job.key[0] if isinstance(job.key, tuple) else job.key
            if isinstance(owner, QObject) and not isValid(owner):
                # The view that asked has been deleted meanwhile.
                return
            if error is None:
                job.done(answer[0])
                job.succeeded = True
            elif isinstance(error, InputError):
                # The traceback would keep every array of the failed work alive.
                (job.failed or self.failed.emit)(error.with_traceback(None))
            else:
                raise error
        finally:
            self.jobs_changed.emit()
