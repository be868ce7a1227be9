"""Saving and opening projects, and asking before unsaved work is discarded."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QPushButton, QWidget

from engine.core.progress import Progress
from engine.core.text import shorten, tr
from engine.io.origin import Stamp, stamp_of
from engine.io.project import SUFFIX
from gui import preferences
from gui.pages import PAGES
from gui.pages.base import PageStack
from gui.project import recovery
from gui.project.pending import JobWaiter, commit_typing
from gui.runner import Job
from gui.session import AlertAction, Session
from gui.state import Aspect, State, ViewSettings
from gui.widgets.controls import styled
from gui.widgets.file_dialogs import ask_to_save
from gui.workspace import FittedTable

if TYPE_CHECKING:
    from gui.project.snapshot import SavedUiState

Then = Callable[[], object]
# The changes that count as unsaved work. A selection is saved too, but changes too often to ask about.
WORK = Aspect.TABLE | Aspect.RECIPE | Aspect.VIEW
# Seconds between copies for recovery. A large table waits longer, so that copying takes a small share.
COPY_EVERY, COPY_SHARE = 5, 1 / 30


@dataclass(frozen=True)
class _Checkpoint:
    """The state and the pages' own work at one moment, to compare with later."""

    state: State | None
    pages: dict[str, object]
    view: ViewSettings | None = None


class ProjectController(QObject):
    """Tracks one window's project file and unsaved changes, and keeps a recovery copy of those."""

    changed = Signal()

    def __init__(self, window: QWidget, session: Session, pages: PageStack) -> None:
        super().__init__(window)
        self._window, self._session, self.pages = window, session, pages
        self.recovery = recovery.RecoveryFolder(self)
        self.path: Path | None = None
        self._saved = self._copied = _Checkpoint(None, {})
        # Work that came unsaved, after a crash or from another window, stays so until it is saved.
        self._came_unsaved = False
        # Each project file as this window last read or wrote it.
        self._stamps: dict[Path, Stamp] = {}
        self._offer_again = False
        session.guard = self.guard_table
        session.project_wanted.connect(self.open)
        session.workspace.changed.connect(self._follow)
        session.histories.indexChanged.connect(self.changed)
        self._timer = QTimer(self, interval=1000 * COPY_EVERY)
        self._timer.timeout.connect(self.copy_for_recovery)
        self._timer.start()

    @property
    def name(self) -> str:
        workspace = self._session.workspace
        return self.path.name if self.path else workspace.state.table.name if workspace.is_open else ""

    def unsaved(self, only_table: bool = False) -> bool:
        return self._came_unsaved or self._differs(self._saved, only_table)

    def count_as_saved(self) -> None:
        self._saved, self._came_unsaved = self._checkpoint(), False
        self.changed.emit()

    def may_close(self, close: Then) -> bool:
        """Return whether the window can close at once. If not, `close` follows when nothing would be lost."""
        if not commit_typing(self._window, self._session):
            return False
        if any(job.effect for job in self._session.runner.jobs):
            self._wait_to_close(partial(self.ask_first, close))
        elif self.unsaved():
            self.ask_first(close)
        else:
            return True
        return False

    def _wait_to_close(self, then: Then) -> None:
        waiter = JobWaiter(self, self._session.runner, lambda job: bool(job.effect))

        def stop() -> None:
            for job in self._session.runner.jobs:
                if job.effect:
                    self._session.runner.drop(job.key)
            then()

        def finished(succeeded: bool) -> None:
            box.reject()
            if succeeded:
                then()

        box = self._ask(
            waiter.running[0].label + "…",
            tr("The window will close when this is done."),
            None,
            (tr("Stop and close"), stop),
        )
        # "Cancel" could be taken to mean the export.
        box.escapeButton().setText(tr("Don't close"))
        box.finished.connect(waiter.stop)
        waiter.finished.connect(finished)

    def _when_settled(self, then: Then) -> None:
        """Go on once what was typed or pasted is in the table and any save has ended, unless they fail."""

        def is_awaited(job: Job) -> bool:
            return job.effect == "edit" or job.key == "save"

        runner = self._session.runner
        if not commit_typing(self._window, self._session):
            return
        if any(map(is_awaited, runner.jobs)):
            waiter = JobWaiter(self, runner, is_awaited)
            waiter.finished.connect(lambda succeeded: self._when_settled(then) if succeeded else None)
        else:
            then()

    def ask_first(self, then: Then, only_table: bool = False) -> None:
        """Do something that discards the work, once that is saved or the user agrees to lose it."""

        def ask() -> None:
            if self.unsaved(only_table):
                # The user can go on working during a long save, so the question may come again.
                save = tr("Save"), partial(self.save, partial(self.ask_first, then, only_table))
                detail = tr("Otherwise your changes will be lost.")
                self._ask(self._question(), detail, save, (tr("Don't save"), then))
            else:
                then()

        self._when_settled(ask)

    def _ask(
        self, question: str, detail: str, safe: AlertAction | None, destructive: AlertAction
    ) -> QMessageBox:
        """Offer these answers and Cancel. Enter never gives the destructive one."""
        box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText, text=question)
        box.setInformativeText(detail)
        roles = QMessageBox.ButtonRole
        box.addButton(destructive[0], roles.DestructiveRole).clicked.connect(lambda: destructive[1]())
        box.setEscapeButton(default := box.addButton(tr("Cancel"), roles.RejectRole))
        if safe:
            box.addButton(default := styled(QPushButton(safe[0], box), "primary"), roles.AcceptRole)
            default.clicked.connect(lambda: safe[1]())
        box.setDefaultButton(default)
        box.finished.connect(box.deleteLater)
        box.open()
        return box

    def _question(self) -> str:
        name = shorten(self.name, 60)
        if self.path:
            return tr("Save your changes to {name}?", name=name)
        return (
            tr("Save your work on {name} as a project?", name=name)
            if name
            else tr("Save your work as a project?")
        )

    def guard_table(self, discard: Then) -> None:
        self.ask_first(discard, only_table=True)

    def save(self, then: Then | None = None) -> None:
        if self.path:
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        stem, kinds = Path(self.name or "matrices").stem, {SUFFIX: tr("Eigenlab projects")}
        ask_to_save(self._window, tr("Save the project"), stem, kinds, partial(self.save_to, then=then))

    def save_to(self, path: Path, then: Then | None = None) -> None:
        def save_unless_changed() -> None:
            if path != self.path or stamp_of(path) in (None, self._stamps.get(path)):
                self._write(path, then)
                return
            self._ask(
                tr("{name} has changed since you opened or saved it.", name=shorten(path.name, 60)),
                tr("Another window or program has written to it. Replacing it loses those changes."),
                (tr("Save as…"), partial(self.save_as, then)),
                (tr("Replace"), partial(self._write, path, then)),
            )

        self._when_settled(save_unless_changed)

    def _write(self, path: Path, then: Then | None) -> None:
        checkpoint, write = self._checkpoint(), self._writer(path)

        def work(progress: Progress) -> None:
            write(progress)
            # Not in `saved`: a save that is cancelled too late has still replaced the file.
            self._stamps[path] = stamp_of(path)

        def saved() -> None:
            self.path, self._saved, self._came_unsaved = path, checkpoint, False
            preferences.remember_file(path)
            self.changed.emit()
            if then:
                then()

        self._session.write_file(path, work, saved, key="save")

    def open(self, path: Path, recovering: bool = False) -> None:
        def load(progress: Progress) -> "tuple[Stamp, FittedTable | None, SavedUiState]":
            from gui.project import snapshot

            return stamp_of(path), *snapshot.load(path, progress)

        def adopt(stamp: Stamp, opened: FittedTable | None, ui: "SavedUiState") -> None:
            if stamp != stamp_of(path) and not recovering:
                # It was written while the user was being asked, perhaps by their own answer.
                self.open(path)
                return
            self._stamps[path] = stamp
            self.take(opened, ui.page, ui.pages, ui.view)
            if recovering:
                self.recovery.take_over(path)
            else:
                preferences.remember_file(path)
            self.path, self._came_unsaved = None if recovering else path, recovering
            self.changed.emit()

        name = tr("the unsaved work") if recovering else path.name
        self._session.runner.submit(
            "open",
            load,
            lambda loaded: self.ask_first(partial(adopt, *loaded)),
            label=tr("Opening {name}", name=shorten(name)),
            failed=partial(self._session.refuse, name),
        )

    def take(
        self, opened: FittedTable | None, page: str, pages: dict[str, Any], view: ViewSettings | None = None
    ) -> None:
        """Replace the table and every page's settings. `view` is that of a project without a table."""
        workspace, chosen = self._session.workspace, self._session.page_was_chosen
        wanted = self.pages.current if chosen else page
        if opened:
            workspace.adopt(opened)
        else:
            workspace.close_table(view)
        self.pages.load(pages)
        self.count_as_saved()
        self._session.page_wanted.emit(wanted if wanted in PAGES else "pca")

    def inherit(self, other: "ProjectController") -> None:
        """Take over the work of a window that is about to close."""
        workspace, unsaved = other._session.workspace, other.unsaved()
        self.take(
            workspace.snapshot() if workspace.is_open else None,
            other.pages.current,
            other.pages.settings(),
        )
        self._session.workspace.copy_history(workspace)
        self.path, self._stamps, self._came_unsaved = other.path, other._stamps, unsaved
        self.changed.emit()

    def offer_recovery_at_start(self) -> None:
        """Opening a table would clear the offer, so it is made again after that."""
        self._offer_again = self._session.runner.is_running("open")
        self.offer_recovery()
        known = self.recovery.orphans().keys()

        def offer_any_new() -> None:
            if self.recovery.orphans().keys() - known:
                self.offer_recovery()

        # A window that crashed on another computer just now cannot yet be told from a live one.
        QTimer.singleShot(1000 * (recovery.STALE_SECONDS + recovery.HEARTBEAT_SECONDS), self, offer_any_new)

    def offer_recovery(self) -> None:
        if not (orphans := self.recovery.orphans()):
            return
        newest = max(orphans, key=orphans.__getitem__)

        def discard() -> None:
            self.recovery.discard(newest)
            self.offer_recovery()

        when = datetime.fromtimestamp(orphans[newest]).strftime("%Y-%m-%d %H:%M")
        self._session.alert(
            tr(
                "Eigenlab did not close properly, and has kept your unsaved work on {name} from {when}.",
                name=shorten(recovery.name_of(newest), 60) or tr("matrices"),
                when=when,
            ),
            (tr("Recover it"), partial(self.open, newest, recovering=True)),
            (tr("Discard it"), discard),
        )

    def copy_for_recovery(self) -> None:
        runner = self._session.runner
        if runner.is_running("copy"):
            return
        if not self.unsaved():
            self._copied = self._checkpoint()
            self.recovery.clear()
        elif self._differs(self._copied) or not self.recovery.has_copy:
            self._copied, started = self._checkpoint(), time.monotonic()

            def copied(_: object) -> None:
                self._timer.start(round(1000 * max(COPY_EVERY, (time.monotonic() - started) / COPY_SHARE)))

            try:
                path = self.recovery.claim(self.name)
            except OSError:
                # A read-only profile cannot have recovery, and an alert every few seconds would not help.
                return
            runner.submit("copy", self._writer(path), copied, failed=copied, background=True)

    def _writer(self, path: Path) -> Callable[[Progress], None]:
        state = self._checkpoint().state
        ui = self.pages.current, self._session.workspace.view, self.pages.settings()

        def write(progress: Progress) -> None:
            from gui.project import snapshot

            snapshot.save(state, snapshot.SavedUiState(*ui), path, progress)

        return write

    def _checkpoint(self) -> _Checkpoint:
        workspace = self._session.workspace
        return _Checkpoint(workspace.state if workspace.is_open else None, self.pages.work(), workspace.view)

    def _differs(self, checkpoint: _Checkpoint, only_table: bool = False) -> bool:
        now = self._checkpoint()
        if now.state and (
            checkpoint.state is None
            or now.state.differences(checkpoint.state) & WORK
            or now.view != checkpoint.view
        ):
            return True
        at_risk = [key for key in now.pages if PAGES[key].needs_table or not only_table]
        return any(now.pages[key] != checkpoint.pages.get(key) for key in at_risk)

    def _follow(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.path, self._came_unsaved = None, False
            kept = {key: work for key, work in self._saved.pages.items() if not PAGES[key].needs_table}
            self._saved = _Checkpoint(self._checkpoint().state, kept, self._session.workspace.view)
            self._copied = _Checkpoint(None, self._copied.pages)
            if self._offer_again:
                self._offer_again = False
                QTimer.singleShot(0, self, self.offer_recovery)
            self.changed.emit()
