"""Arranging widgets, on the one spacing scale."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from gui.icons import icon
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import described, icon_button, label, styled

L = TypeVar("L", bound=QBoxLayout)
# A widget or layout, perhaps with its share of the spare room; None is a stretch.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
SIDE_PANEL_WIDTH = 264


def _filled(layout: L, parts: tuple[Part, ...], gap: int, margin: int) -> L:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def form(*fields: QWidget) -> QFormLayout:
    """Lay controls out beside their accessible names."""
    layout = QFormLayout(horizontalSpacing=GAP, verticalSpacing=GAP - 2)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for field in fields:
        add_field(layout, field)
    return layout


def add_field(layout: QFormLayout, field: QWidget) -> None:
    caption = label(field.accessibleName(), "muted")
    caption.setMinimumWidth(84)
    layout.addRow(caption, field)


def container(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*parts: Part, gap: int = TIGHT, margin: int = GAP) -> QFrame:
    frame = styled(QFrame(), "card")
    frame.setLayout(column(*parts, gap=gap, margin=margin))
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(container(layout))
    return area


def side_panel(*parts: Part, width: int = SIDE_PANEL_WIDTH) -> QFrame:
    """The card of controls at the right of a page. It scrolls when the window is short."""
    panel = card(scrolling(column(*parts, margin=PAD - 1)), margin=1)
    panel.setFixedWidth(width)
    return panel


def split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for index, (widget, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, share)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter


class Collapsible(QWidget):
    """A heading that shows or hides the expert controls under it."""

    def __init__(self, title: str, tip: str, content: QLayout) -> None:
        super().__init__()
        self._content = container(content)
        self.toggle = styled(icon_button("right", title, tip, self._follow), "fold")
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setIconSize(QSize(14, 14))
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setLayout(column(self.toggle, self._content, gap=TIGHT))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._follow()

    def _follow(self) -> None:
        self._content.setVisible(self.toggle.isChecked())
        self.toggle.setIcon(icon("down" if self.toggle.isChecked() else "right"))


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear_layout(inner)
            inner.deleteLater()


def titled(title: str, tip: str, content: QWidget, *tools: Part) -> QFrame:
    """A card with a heading, whose tooltip says how to read what is in it."""
    heading = described(label(title, "heading"), title, tip)
    heading.setIndent(TIGHT)
    return card(row(heading, None, *tools), (content, 1), gap=2)


def evenly(parts: Sequence[QWidget]) -> QWidget:
    """Return a row in which the parts have equal widths."""
    for part in parts:
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return container(row(*((part, 1) for part in parts)))
