"""Keeps an exception in a method that Qt calls from crashing the program, and the user's work with it.

PySide lets Qt carry on with the exception pending, or with no answer where Qt needs one.
"""

import sys
from collections.abc import Callable
from functools import partial, wraps
from inspect import isfunction
from typing import Any

from PySide6.QtCore import QObject, QTimer

# Besides these, Qt calls every method whose name ends in "Event" or "Hint".
CALLED_BY_QT = {"event", "eventFilter", "paint", "data", "headerData", "flags", "setData", "initStyleOption"}


def report_later(error: Exception) -> None:
    """Showing the message changes the layout, which must not happen while Qt lays out or paints."""
    QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))


def guard_overrides() -> None:
    """Guard the overrides of Eigenlab's Qt classes, both those that exist and those of pages yet to load."""
    known: list[type] = [QObject]
    for kind in known:
        known += kind.__subclasses__()
        _guard(kind)
    setattr(QObject, "__init_subclass__", classmethod(_on_subclassing))  # noqa: B010 - mypy forbids assigning


def _on_subclassing(kind: Any, /, **options: object) -> None:
    super(QObject, kind).__init_subclass__(**options)
    _guard(kind)


def _guard(kind: type) -> None:
    if not kind.__module__.startswith("gui."):
        return
    for name, method in list(vars(kind).items()):
        is_override = name in CALLED_BY_QT or name.endswith(("Event", "Hint"))
        if is_override and isfunction(method) and not hasattr(method, "__wrapped__"):
            setattr(kind, name, _guarded(kind, name, method))


def _guarded(kind: Any, name: str, method: Callable[..., object]) -> Callable[..., object]:
    @wraps(method)
    def guarded(self: QObject, *arguments: object) -> object:
        try:
            return method(self, *arguments)
        except Exception as error:
            report_later(error)
            # A model's cell stays blank: the method that it overrides is abstract.
            return None if name == "data" else getattr(super(kind, self), name)(*arguments)

    return guarded
