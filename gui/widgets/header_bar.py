"""The line above every page: what is open, what is being worked on, and the commonest actions."""

import re
import time
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QAction, QActionEvent, QKeySequence
from PySide6.QtWidgets import QProgressBar, QToolButton, QWidget

from engine.core.recipe import Recipe
from engine.core.text import tr, trn
from engine.present.conventions import conventions, headline
from engine.present.preparation import step_title
from gui.runner import Runner
from gui.session import Session
from gui.state import Aspect
from gui.theme import PAD
from gui.widgets.controls import ElidedLabel, button, described, escape_mnemonic, plain_tip
from gui.widgets.layouts import row

# Seconds. Work that ends sooner would only make the progress bar flash.
PROGRESS_DELAY = 0.25
# Long enough to read a file's name.
CONFIRMATION_MS = 5000
# A parse reports nothing until it ends, so below this share the bar only shows that it is busy.
LEAST_PROGRESS = 0.02
# Steps whose names take more letters are counted instead. A file's name keeps so many pixels.
MOST_STEP_LETTERS, TITLE_WIDTH = 36, 200


class JobProgress(QWidget):
    """A progress bar and a Cancel button for the oldest job that has a label."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self.label = ElidedLabel(look="muted")
        self.bar = described(QProgressBar(textVisible=False), tr("Progress"), tr("How far the work has come"))
        self.bar.setFixedWidth(140)
        self.cancel = button(
            tr("Cancel"), tr("Stop this work and keep what was there (Esc)"), runner.cancel, "link"
        )
        self.cancel.setShortcut(QKeySequence("Esc"))
        self.setLayout(row(self.label, self.bar, self.cancel))
        self.hide()
        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._refresh)
        runner.jobs_changed.connect(self._refresh)

    def _refresh(self) -> None:
        job = next((job for job in self._runner.jobs if job.label), None)
        if job is None:
            self._timer.stop()
            self.hide()
            return
        self._timer.start()
        if time.monotonic() - job.started > PROGRESS_DELAY:
            self.label.setText(job.label)
            self.bar.setRange(0, 100 if job.share > LEAST_PROGRESS else 0)
            self.bar.setValue(round(100 * job.share))
            self.show()


class HeaderBar(QWidget):
    """The table's name and summary, the progress of long work, and buttons for common actions."""

    def __init__(self, session: Session, actions: Sequence[QAction]) -> None:
        super().__init__()
        self._session = session
        self.title, self.summary = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.steps = button("", "", lambda: session.shown.page_wanted.emit("prepare"), "badge")
        self.steps.hide()
        self.activity = JobProgress(session.runner)
        self.confirmation = ElidedLabel(look="muted")
        self._fading = QTimer(self, singleShot=True, interval=CONFIRMATION_MS)
        self._fading.timeout.connect(lambda: self._confirm(""))
        session.confirmed.connect(self._confirm)
        buttons = row(*map(_ActionButton, actions), gap=2)
        self.setLayout(
            row(
                self.title, self.summary, self.steps, None, self.confirmation, self.activity, buttons, gap=PAD
            )
        )
        session.shown_changed.connect(self._refresh)

    def _confirm(self, confirmation: str) -> None:
        self.confirmation.setText(f"✓ {confirmation}" if confirmation else "")
        if confirmation:
            self._fading.start()

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._session.shown.workspace
        if not aspects & (Aspect.TABLE | Aspect.RESULT):
            return
        recipe = workspace.state.recipe if workspace.is_open else Recipe()
        steps = [step_title(step.name) for step in recipe.steps if step.enabled]
        count, names = trn("{n} preparation step", "{n} preparation steps", len(steps)), " → ".join(steps)
        self.steps.setText(escape_mnemonic(names if len(names) <= MOST_STEP_LETTERS else count))
        described(self.steps, count, "\n".join([*steps, tr("Click to see them on the Prepare page.")]))
        self.steps.setVisible(bool(steps))
        self.title.setText(workspace.state.table.name if workspace.is_open else "")
        self.title.setMinimumWidth(min(self.title.sizeHint().width(), TITLE_WIDTH))
        if summary := self._session.shown.summary:
            self.summary.setText(summary.headline)
            self.summary.setToolTip(plain_tip("\n".join(summary.conventions)))
        elif workspace.result:
            self.summary.setText(headline(workspace.result, workspace.fitted_recipe.changed(steps=())))
            self.summary.setToolTip(
                plain_tip("\n".join(conventions(workspace.result.table, workspace.fitted_recipe)))
            )
        else:
            rows = trn("{n:,} row", "{n:,} rows", len(workspace.state.table)) if workspace.is_open else ""
            self.summary.setText(rows)


class _ActionButton(QToolButton):
    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setIconSize(QSize(20, 20))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setDefaultAction(action)
        self._describe(action)

    def actionEvent(self, event: QActionEvent) -> None:
        super().actionEvent(event)
        if event.type() == QEvent.Type.ActionChanged:
            self._describe(event.action())

    def _describe(self, action: QAction) -> None:
        # Korean menus give their key in brackets, as in 열기(&O), which Qt would leave in.
        words = re.sub(r"\(&\w\)|&(&?)|…$", r"\1", action.text())
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setAccessibleName(words)
        self.setToolTip(plain_tip(f"{words} ({keys})" if keys else words))
