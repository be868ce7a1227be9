"""Where on a page the keyboard should go, for the task in hand."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.core.text import tr
from engine.teach.lessons.controls import Setup
from engine.teach.lessons.describing import LABELS, value_in_words
from engine.teach.lessons.formulas import Value, numbers
from engine.teach.matrices.settings import VECTOR_NAMES
from gui.plots.canvas import Canvas


def place_for(solution: Setup, page: QWidget) -> QWidget | None:
    """The control that sets what the task is about, or else the largest plot."""
    shown = [part for part in page.findChildren(QWidget) if part.isVisible() and part.isEnabled()]
    reachable = [part for part in shown if part.focusPolicy() & Qt.FocusPolicy.TabFocus]
    fields = {part.accessibleName(): part for part in reachable if not isinstance(part, QAbstractButton)}
    options = {p.accessibleName(): p for p in shown if isinstance(p, QAbstractButton) and p.isCheckable()}
    for name, value in solution.items():
        if option := options.get(value_in_words(name, value) + "D" * (name == "dimensions")):
            # The choice in force, since the right one would give the task away. Arrow keys lead on from it.
            beside = (each for each in options.values() if each.parent() is option.parent())
            return next((each for each in beside if each.isChecked()), option)
        for title in filter(fields.__contains__, _field_titles(name, value)):
            return fields[title]
    plots = [part for part in reachable if isinstance(part, Canvas)]
    return max(plots, key=lambda plot: plot.width() * plot.height()) if plots else next(iter(reachable), None)


def _field_titles(name: str, value: Value) -> list[str]:
    match name:
        case "matrix" | "second":
            return [
                tr(
                    "{name}, row {row}, column {column}",
                    name="A" if name == "matrix" else "B",
                    row=1,
                    column=1,
                )
            ]
        case "vectors":
            return [tr("Vector {name}", name=VECTOR_NAMES[len(numbers(value)) - 1])]
        case "probe" if len(numbers(value)) == 2:
            # In the plane it is turned on the plot.
            return []
        case "components":
            return [tr("Components"), tr("Keep")]
        case "own_table":
            return [tr("Table")]
    return [str(LABELS.get(name, name))]
