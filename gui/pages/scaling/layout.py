"""What is compared stands at equal widths."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.widgets.layouts import holding, row


def evenly(parts: Sequence[QWidget]) -> QWidget:
    for part in parts:
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return holding(row(*((part, 1) for part in parts)))
