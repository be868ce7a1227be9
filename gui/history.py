"""The undo history, and the store that records a page's settings in it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.io.limits import usable_memory

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

S = TypeVar("S", bound="DataclassInstance")
UNDO_STEPS = 200
# A step that moves rows holds a whole table, so the history is also limited in bytes and in share of memory.
MOST_BYTES, MEMORY_SHARE = 2 << 30, 1 / 8


@dataclass(frozen=True)
class FieldChange:
    """Old and new values of some fields. `apply` takes either set as keyword arguments."""

    apply: Callable[..., object]
    before: Mapping[str, Any]
    after: Mapping[str, Any]


class UndoStep(QUndoCommand):
    """What one Ctrl+Z undoes. `size` is the bytes that only this step keeps alive."""

    def __init__(
        self, label: str, changes: list[FieldChange], gesture: Hashable, size: int, applied: bool = False
    ) -> None:
        super().__init__(label)
        self.changes, self.gesture, self.size, self._applied = changes, gesture, size, applied

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, UndoStep) or other.gesture != self.gesture:
            return False
        merged = {change.apply: change for change in self.changes}
        for new in other.changes:
            old = merged.get(new.apply, new)
            merged[new.apply] = FieldChange(
                new.apply, {**new.before, **old.before}, {**old.after, **new.after}
            )
        self.changes, self.size = list(merged.values()), max(self.size, other.size)
        return True

    def redo(self) -> None:
        for change in [] if self._applied else self.changes:
            change.apply(**change.after)
        self._applied = False

    def undo(self) -> None:
        for change in reversed(self.changes):
            change.apply(**change.before)


class History(QUndoStack):
    """An undo stack that forgets its oldest steps to stay within its limits."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent, undoLimit=UNDO_STEPS)

    @property
    def steps(self) -> list[UndoStep]:
        return [step for step in map(self.command, range(self.count())) if isinstance(step, UndoStep)]

    def record(self, label: str, change: FieldChange, gesture: Hashable = None, size: int = 0) -> None:
        """Apply a change. Successive changes with the same `gesture`, such as a drag, become one step."""
        self.push(UndoStep(label, [change], gesture, size))
        if not size:
            return
        steps, budget = self.steps, min(MOST_BYTES, MEMORY_SHARE * usable_memory())
        fitting = max(1, sum(held <= budget for held in accumulate(old.size for old in reversed(steps))))
        if fitting < len(steps):
            # Qt can only clear a whole stack.
            kept = [
                UndoStep(old.text(), old.changes, old.gesture, old.size, True) for old in steps[-fitting:]
            ]
            self.clear()
            for old in kept:
                self.push(old)


class SettingsStore(QObject, Generic[S]):
    """Holds settings as one frozen dataclass, for all the widgets that show or edit them.

    Every choice can be undone (`set`, `change`). Where the user is looking cannot (`navigate`): the tab, the
    camera, the playback. A step restores only the fields that it changed, so Undo leaves those alone.
    """

    # With the previous settings.
    changed = Signal(object)

    def __init__(self, settings: S, history: History) -> None:
        super().__init__()
        self.settings, self.history = settings, history
        # Whether the change being announced is part of a drag, or of a run of key presses.
        self.in_gesture = False

    def set(self, label: str, gesture: Hashable = None, **values: Any) -> None:
        self.change(label, replace(self.settings, **values), gesture)

    def change(self, label: str, settings: S, gesture: Hashable = None) -> None:
        old, new = vars(self.settings), vars(settings)
        if names := [field.name for field in fields(settings) if old[field.name] != new[field.name]]:
            before, after = ({name: values[name] for name in names} for values in (old, new))
            self.in_gesture = gesture is not None
            self.history.record(label, FieldChange(self.navigate, before, after), gesture)
            self.in_gesture = False

    def navigate(self, **values: Any) -> None:
        if (settings := replace(self.settings, **values)) != self.settings:
            self.load(settings)

    def load(self, settings: S) -> None:
        """Replace all the settings, without an undo step."""
        before, self.settings = self.settings, settings
        self.changed.emit(before)
