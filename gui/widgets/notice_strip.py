"""What was decided for the user, and what went wrong. Neither ever interrupts with a dialog."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.core.notices import Notice
from engine.core.text import Text, tr, trn
from gui.icons import icon
from gui.session import AlertAction, Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, icon_button, label, plain_tip, styled
from gui.widgets.layouts import clear_layout, column, container, row

# Pixels for the symbol, the margins and the link that counts the hidden notices.
RESERVED_WIDTH = 130


class _Symbol(QWidget):
    def __init__(self, name: str, token: str) -> None:
        super().__init__()
        self._icon = icon(name, token)
        self.setFixedSize(18, 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, 0, 3, 18, 18)


class AlertBar(QFrame):
    """The latest failure, until it is dismissed or a table opens."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(self, "alert")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row()
        dismiss = icon_button("close", tr("Dismiss"), tr("Hide this message"), self.dismiss)
        layout = row(_Symbol("warning", "danger"), (self.message, 1), self._offers, dismiss)
        layout.setContentsMargins(GAP, TIGHT, TIGHT, TIGHT)
        self.setLayout(layout)
        self.hide()
        session.alerted.connect(self._show)
        session.alert_withdrawn.connect(lambda text: self.dismiss() if text == self.message.text() else None)
        session.workspace.changed.connect(lambda aspects: self.dismiss() if Aspect.TABLE in aspects else None)

    def dismiss(self) -> None:
        clear_layout(self._offers)
        self.hide()

    def _show(self, message: str, offers: Sequence[AlertAction]) -> None:
        self.dismiss()
        self.message.setText(message)
        for text, act in offers:
            self._offers.addWidget(button(text, text, partial(self._take, act), "link"))
        self.show()

    def _take(self, act: Callable[[], object]) -> None:
        self.dismiss()
        act()


class NoticeStrip(QFrame):
    """One line of notices with their remedies, which unfolds to give every reason in full."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(self, "notice")
        self._session, self._wanted = session, False
        self.notices: Sequence[Notice] = ()
        self._entries: list[QWidget] = []
        self._line, self._details = row(gap=PAD), column(gap=0)
        self._body = container(column(self._line, self._details, gap=0))
        self._body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.more = button("", tr("Show every notice with its reason"), self._rebuild, "link")
        self.more.setCheckable(True)
        self.more.setAccessibleName(tr("Details"))
        layout = row(column(_Symbol("info", "accent"), None), (self._body, 1), column(self.more, None))
        layout.setContentsMargins(GAP, 2, TIGHT, 2)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()
        session.workspace.changed.connect(self._refresh)
        session.summary_changed.connect(lambda: self._refresh(Aspect.RESULT))
        session.row_notices_changed.connect(lambda: self._refresh(Aspect.RESULT))

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self.setVisible(wanted and bool(self.notices))

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._session.workspace
        if Aspect.RESULT not in aspects:
            return
        if summary := self._session.summary:
            notices = summary.notices
        elif workspace.problem:
            problem = Notice(Text("No PCA"), workspace.problem.message, workspace.problem.remedy)
            notices = (problem, *workspace.state.table.notices)
        elif workspace.result:
            notices = (*self._session.row_notices, *workspace.result.notices)
        else:
            notices = self.notices if workspace.is_open else ()
        if notices != self.notices:
            self.notices = notices
            self._rebuild()
        self.set_wanted(self._wanted)

    def _rebuild(self) -> None:
        unfolded = self.more.isChecked()
        clear_layout(self._line)
        clear_layout(self._details)
        in_full = unfolded or len(self.notices) == 1 or self._session.workspace.problem is not None
        self._entries = [self._entry(notice, in_full, unfolded) for notice in self.notices]
        for index, entry in enumerate(self._entries):
            if index and not unfolded:
                styled(entry, "divided").setContentsMargins(PAD, 0, 0, 0)
            (self._details if unfolded else self._line).addWidget(entry)
        if not unfolded:
            self._line.addStretch(1)
        self._fit()

    def _entry(self, notice: Notice, in_full: bool, wrap: bool) -> QWidget:
        text = str(notice) if in_full else str(notice.what)
        words = label(text, wrap=True) if wrap else ElidedLabel(text)
        words.setToolTip("" if wrap else plain_tip(str(notice)))
        words.setMinimumHeight(24)
        layout = row((words, int(wrap)), gap=2)
        if notice.remedy and (self._session.workspace.state.origin or not notice.remedy.reading):
            for remedy in filter(None, (notice.remedy, notice.remedy.otherwise)):
                act = partial(self._session.apply_remedy, remedy)
                layout.addWidget(button(str(remedy.label), str(notice), act, "link"))
        return container(layout)

    def _fit(self) -> None:
        """Show as many whole notices as the line has room for, and count the rest."""
        if self.more.isChecked():
            self.more.setText(tr("Less"))
            return
        room, hidden = self.width() - RESERVED_WIDTH, 0
        for index, entry in enumerate(self._entries):
            room -= entry.sizeHint().width() + self._line.spacing()
            hidden += index > 0 and room < 0
            entry.setVisible(not hidden)
        self.more.setText(trn("{n} more", "{n} more", hidden) if hidden else tr("Details"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, super().minimumSizeHint().height())
