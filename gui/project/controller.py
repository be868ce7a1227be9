"""Knows whether the window's work is saved, and sees that it is not lost."""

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
from engine.io.project import SUFFIX
from gui import preferences
from gui.pages import PAGES
from gui.pages.base import PageStack
from gui.project import recovery
from gui.session import Session
from gui.state import Aspect, State
from gui.widgets.controls import styled
from gui.widgets.file_dialogs import ask_to_save
from gui.workspace import Opened

if TYPE_CHECKING:
    from gui.project.snapshot import SavedUiState

Then = Callable[[], object]
# A selection is too fleeting to be asked about, though it is saved with the rest.
WORK = Aspect.TABLE | Aspect.RECIPE | Aspect.VIEW
# Seconds between copies for recovery. A large table waits longer, so that copying takes a small share.
COPY_EVERY, COPY_SHARE = 5, 1 / 30


@dataclass(frozen=True)
class _Checkpoint:
    """The work at one moment: the table's, and that of each page that holds work of its own."""

    state: State | None
    pages: dict[str, object]


class ProjectController(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, session: Session, pages: PageStack) -> None:
        super().__init__(window)
        self._window, self._session, self.pages = window, session, pages
        self.recovery = recovery.Recovery()
        self.path: Path | None = None
        self._saved = self._copied = _Checkpoint(None, {})
        # Work that came unsaved, after a crash or from another window, stays so until it is saved.
        self._came_unsaved = False
        self._after_saving: Then | None = None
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

    @property
    def is_saving(self) -> bool:
        return self._session.runner.is_running("save")

    def unsaved(self, only_table: bool = False) -> bool:
        return self._came_unsaved or self._differs(self._saved, only_table)

    def count_as_saved(self) -> None:
        self._saved, self._came_unsaved = self._checkpoint(), False
        self.changed.emit()

    def ask_first(self, then: Then, only_table: bool = False) -> None:
        """Do something that discards the work, once that is saved or the user has let it go."""
        if self.is_saving:
            self._after_saving = partial(self.ask_first, then, only_table)
            return
        if not self.unsaved(only_table):
            then()
            return
        box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText, text=self._question())
        box.setInformativeText(tr("Otherwise your changes will be lost."))
        roles = QMessageBox.ButtonRole
        save = styled(QPushButton(tr("Save"), box), "primary")
        box.addButton(save, roles.AcceptRole)
        box.setDefaultButton(save)
        discard = box.addButton(tr("Don't save"), roles.DestructiveRole)
        box.setEscapeButton(box.addButton(tr("Cancel"), roles.RejectRole))
        save.clicked.connect(lambda: self.save(then))
        discard.clicked.connect(lambda: then())
        box.finished.connect(box.deleteLater)
        box.open()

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
        checkpoint, self._after_saving = self._checkpoint(), then

        def saved() -> None:
            self.path, self._saved, self._came_unsaved = path, checkpoint, False
            preferences.remember_file(path)
            self.changed.emit()
            then, self._after_saving = self._after_saving, None
            if then:
                then()

        self._session.write_file(path, self._writer(path), saved, key="save")

    def open(self, path: Path, recovering: bool = False) -> None:
        def load(progress: Progress) -> "tuple[Opened | None, SavedUiState]":
            from gui.project import snapshot

            return snapshot.load(path, progress)

        def adopt(opened: Opened | None, ui: "SavedUiState") -> None:
            self.take(opened, ui.page, ui.pages)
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

    def take(self, opened: Opened | None, page: str, pages: dict[str, Any]) -> None:
        """Put other work in the place of all that is here."""
        workspace, chosen = self._session.workspace, self._session.page_was_chosen
        wanted = self.pages.current if chosen else page
        if opened:
            workspace.adopt(opened)
        else:
            workspace.close_table()
        self.pages.load(pages)
        self.count_as_saved()
        self._session.page_wanted.emit(wanted if wanted in PAGES else "pca")

    def inherit(self, other: "ProjectController") -> None:
        """Take over the work of a window that is about to close."""
        workspace, unsaved = other._session.workspace, other.unsaved()
        self.take(
            workspace.handed_over() if workspace.is_open else None,
            other.pages.current,
            other.pages.settings(),
        )
        self.path, self._came_unsaved = other.path, unsaved
        self.changed.emit()

    def offer_recovery_at_start(self) -> None:
        """A table that is being opened would sweep the offer away, so it is made again after that."""
        self._offer_again = self._session.runner.is_running("open")
        self.offer_recovery()

    def offer_recovery(self) -> None:
        if not (orphans := self.recovery.orphans()):
            return
        newest = orphans[0]

        def discard() -> None:
            recovery.remove(newest)
            self.offer_recovery()

        when = datetime.fromtimestamp(newest.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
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
        elif self._differs(self._copied):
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
        now = self._checkpoint().state, self.pages.current, self.pages.settings()

        def write(progress: Progress) -> None:
            from gui.project import snapshot

            snapshot.save(*now, path, progress)

        return write

    def _checkpoint(self) -> _Checkpoint:
        workspace = self._session.workspace
        return _Checkpoint(workspace.state if workspace.is_open else None, self.pages.work())

    def _differs(self, checkpoint: _Checkpoint, only_table: bool = False) -> bool:
        now = self._checkpoint()
        if now.state and (checkpoint.state is None or now.state.differences(checkpoint.state) & WORK):
            return True
        at_risk = [key for key in now.pages if PAGES[key].needs_table or not only_table]
        return any(now.pages[key] != checkpoint.pages.get(key) for key in at_risk)

    def _follow(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.path, self._came_unsaved = None, False
            kept = {key: work for key, work in self._saved.pages.items() if not PAGES[key].needs_table}
            self._saved = _Checkpoint(self._checkpoint().state, kept)
            self._copied = _Checkpoint(None, self._copied.pages)
            if self._offer_again:
                self._offer_again = False
                QTimer.singleShot(0, self, self.offer_recovery)
            self.changed.emit()
