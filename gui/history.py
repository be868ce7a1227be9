"""An undo step. Everything that can be undone is a frozen value, so a step only keeps two of them."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from PySide6.QtGui import QUndoCommand

T = TypeVar("T")
UNDO_STEPS = 200


class Step(QUndoCommand, Generic[T]):
    """`go` moves to a value. Successive steps of one gesture, such as a drag, become one."""

    def __init__(
        self, label: str, go: Callable[[T], object], before: T, after: T, gesture: Hashable = None
    ) -> None:
        super().__init__(label)
        self._go, self._gesture = go, gesture
        self.before, self.after = before, after

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Step) or other._gesture != self._gesture:
            return False
        self.after = other.after
        return True

    def redo(self) -> None:
        self._go(self.after)

    def undo(self) -> None:
        self._go(self.before)
