"""A page's settings, shared by views that are built only when first shown."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

S = TypeVar("S", bound="DataclassInstance")


class Chosen(QObject, Generic[S]):
    changed = Signal()

    def __init__(self, settings: S, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings

    def adopt(self, settings: S) -> None:
        if settings != self.settings:
            self.settings = settings
            self.changed.emit()

    def set(self, **fields: Any) -> None:
        self.adopt(replace(self.settings, **fields))
