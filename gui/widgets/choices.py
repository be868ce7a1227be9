"""Controls for choosing one of several. They call `act` for the user's choices, never for show_value."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QEvent, QObject, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QComboBox,
    QCompleter,
    QLineEdit,
    QListView,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from gui.widgets.controls import described, escape_mnemonic, icon_button, styled
from gui.widgets.layouts import row

K = TypeVar("K")
# A list this long takes more than two screens to scroll through.
SEARCHABLE_FROM = 40


class DropDown(QComboBox, Generic[K]):
    """A drop-down list. A long one can be searched by typing."""

    def __init__(
        self, name: str, tip: str, act: Callable[[K], object], titles: Mapping[K, str] | None = None
    ) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=4)
        described(self, name, tip)
        self._titles: Mapping[K, str] = {}
        self._keys: list[K] = []
        self._list = QStringListModel(self)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        view = QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        self.setView(view)
        self.setModel(self._list)
        self.activated.connect(lambda index: act(self._keys[index]))
        self.offer(titles or {})

    def offer(self, titles: Mapping[K, str]) -> None:
        if list(titles) == self._keys and titles == self._titles:
            return
        self._titles, self._keys = titles, list(titles)
        self._list.setStringList(list(titles.values()))
        self.setEditable(len(titles) >= SEARCHABLE_FROM)
        if (completer := self.completer()) and (box := self.lineEdit()):
            box.installEventFilter(self)
            completer.setPopup(styled(QListView(uniformItemSizes=True), "popup"))
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.setCurrentIndex(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on the text of a searchable list opens it too, and typing then narrows it."""
        if (
            event.type() == QEvent.Type.MouseButtonRelease
            and self.isEnabled()
            and (completer := self.completer())
        ):
            cast("QLineEdit", watched).selectAll()
            completer.setMaxVisibleItems(self.maxVisibleItems())
            completer.setCompletionPrefix("")
            completer.complete()
        return False

    @property
    def value(self) -> K:
        return self._keys[self.currentIndex()]

    def show_value(self, key: K) -> None:
        self.setCurrentIndex(self._keys.index(key) if key in self._titles else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt's, except that an entry too long for the box ends in an ellipsis."""
        if self.isEditable() or self.currentIndex() < 0:
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionComboBox())
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        text = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        option.currentText = text
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change whatever passes under the pointer.
        event.ignore()


class _Segment(QPushButton):
    """Where room is short it gives up its padding, and not the ends of its text."""

    def __init__(self, text: str, tip: str, act: Callable[[], object]) -> None:
        super().__init__(escape_mnemonic(text), autoDefault=False)
        styled(described(self, text, tip), "segment").setProperty("yielding", True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: act())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(16, 0)

    def minimumSizeHint(self) -> QSize:
        return super().sizeHint()


class SegmentedControl(QWidget, Generic[K]):
    """Buttons side by side. `options` gives each a title and a tooltip; with `icons`, keys name icons."""

    def __init__(
        self, name: str, options: Mapping[K, tuple[str, str]], act: Callable[[K], object], icons: bool = False
    ) -> None:
        super().__init__(accessibleName=name)
        self.buttons: dict[K, QAbstractButton] = {}
        group = QButtonGroup(self)
        for key, (title, tip) in options.items():
            choose = partial(act, key)
            made = icon_button(str(key), title, tip, choose) if icons else _Segment(title, tip, choose)
            made.setCheckable(True)
            group.addButton(made)
            self.buttons[key] = made
        self.setLayout(row(*self.buttons.values(), gap=2))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.show_value(next(iter(options)))

    @property
    def value(self) -> K:
        return next(key for key, made in self.buttons.items() if made.isChecked())

    def show_value(self, key: K) -> None:
        self.buttons[key].setChecked(True)
