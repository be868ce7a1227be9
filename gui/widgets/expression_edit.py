"""The controls for a formula in a table's columns: typed with completion, or built by clicks."""

from collections.abc import Callable, Hashable
from functools import partial
from math import isfinite

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QWidget

from engine.core.table import Column, NumberColumn, Table, TextColumn, exact_text
from engine.core.text import number, shorten, tr
from engine.io.cells import to_number
from engine.stats.prepare.steps.formula_syntax import OPERATORS, Condition, conditions_of, conditions_text
from engine.stats.prepare.steps.formulas import completions
from gui.theme import TIGHT
from gui.widgets.choices import DropDown
from gui.widgets.column_list import NameChooser
from gui.widgets.controls import button, described, icon_button, styled
from gui.widgets.layouts import clear_layout, column, row

# Is given the text, and the gesture whose changes make one undo step.
Typed = Callable[[str, Hashable], object]
# In milliseconds: a pause this long ends a burst of typing.
TYPING_PAUSE = 350
# More conditions than this are easier to read as text, and would crowd out the plots.
MOST_CONDITIONS = 4
FOR_NUMBERS = (">", ">=", "<", "<=", "==", "!=", "missing", "not missing")
FOR_TEXT = ("in", "not in", "contains", "missing", "not missing")
ONE_OF = {"==": "in", "!=": "not in"}


class LiveLineEdit(QLineEdit):
    """Hands over its text at each pause in the typing. One visit to it is one undo step."""

    def __init__(self, name: str, tip: str, act: Typed) -> None:
        super().__init__()
        described(self, name, tip)
        self._act, self.given, self._visit = act, "", object()
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._pause.timeout.connect(self._hand_over)
        self.textEdited.connect(lambda: self._pause.start())
        self.editingFinished.connect(self._finish)

    def show_value(self, text: str) -> None:
        """What is being typed stays, unless the value has changed some other way."""
        if text != self.given:
            self.given = text
            self.setText(text)

    def _hand_over(self) -> None:
        self._pause.stop()
        if self.text() != self.given:
            self.given = self.text()
            self._act(self.given, self._visit)

    def _finish(self) -> None:
        self._hand_over()
        self._visit = object()


class ExpressionEdit(LiveLineEdit):
    """Offers the columns and functions that complete the name at the cursor. Down shows them all."""

    def __init__(self, name: str, tip: str, act: Typed) -> None:
        super().__init__(name, tip, act)
        self.setPlaceholderText(tip)
        self.table: Table | None = None
        self._start, self._names = 0, QStringListModel(self)
        self.names = QCompleter(self._names, self)
        self.names.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.names.setWidget(self)
        self._popup = styled(QListView(uniformItemSizes=True), "popup")
        self.names.setPopup(self._popup)
        self.names.activated.connect(self._complete)
        self.textEdited.connect(lambda: self._offer_names())

    def offer(self, table: Table) -> None:
        self.table = table

    def _offer_names(self, even_all: bool = False) -> None:
        cursor = self.cursorPosition()
        self._start, names = completions(self.table, self.text(), cursor) if self.table else (cursor, [])
        is_wanted = (even_all or self._start < cursor) and self.text()[self._start : cursor] not in names
        self._names.setStringList(names if is_wanted else [])
        self.names.complete()
        if self._names.rowCount():
            self._popup.setCurrentIndex(self.names.completionModel().index(0, 0))

    @property
    def _is_completing(self) -> bool:
        return self._popup.isVisible()

    def _complete(self, name: str) -> None:
        self.setSelection(self._start, self.cursorPosition() - self._start)
        self.insert(name)

    def _hand_over(self) -> None:
        # Half a name is no mistake yet.
        if self._is_completing:
            self._pause.start()
        else:
            super()._hand_over()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        if self._is_completing and event.key() in (
            keys.Key_Return,
            keys.Key_Enter,
            keys.Key_Tab,
            keys.Key_Escape,
        ):
            # The completer takes them.
            event.ignore()
        elif event.key() == keys.Key_Down:
            self._offer_names(even_all=True)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if forward and self._is_completing:
            name = self._popup.currentIndex().data()
            self._popup.hide()
            self._complete(name)
            return True
        return super().focusNextPrevChild(forward)


class ConditionRow(QWidget):
    """One condition: a column, a comparison, and a number, a piece of text or some of the column's values."""

    def __init__(
        self, table: Table, changed: Callable[[Hashable], object], remove: Callable[..., object]
    ) -> None:
        super().__init__()
        self._changed, self._columns = changed, {each.name: each for each in table.columns}
        self._chosen: list[str] = []
        titles = {name: shorten(name, 60) for name in self._columns}
        self.column = DropDown[str](tr("Column"), tr("The column to test"), self._choose_column, titles)
        self.column.setPlaceholderText(tr("Choose a column"))
        self.column.setCurrentIndex(-1)
        self.operator = DropDown[str](tr("Comparison"), tr("How to test it"), lambda key: self._follow())
        self.value = LiveLineEdit(
            tr("Value"), tr("The value to compare with"), lambda text, visit: self._follow(visit)
        )
        self.values = NameChooser(
            tr("Values"), tr("The values to test for"), tr("Choose values"), self._choose_values
        )
        self.remove = icon_button(
            "close", tr("Remove the condition"), tr("Remove this condition"), partial(remove, self)
        )
        self.setLayout(
            row(
                (self.column, 4),
                (self.operator, 3),
                (self.value, 4),
                (self.values, 4),
                self.remove,
                gap=TIGHT,
            )
        )
        self._arrange()

    @property
    def _column(self) -> Column | None:
        return self._columns[self.column.value] if self.column.currentIndex() >= 0 else None

    @property
    def condition(self) -> Condition | None:
        """None while it is incomplete."""
        if (tested := self._column) is None:
            return None
        how, typed = self.operator.value, self.value.text()
        if how.endswith("missing"):
            return Condition(tested.name, how)
        if how.endswith("in"):
            single = {many: one for one, many in ONE_OF.items()}[how]
            chosen = tuple(self._chosen)
            return Condition(tested.name, how if len(chosen) > 1 else single, chosen) if chosen else None
        value = typed if how == "contains" else _number(typed)
        return None if value is None or value == "" else Condition(tested.name, how, (value,))

    def show_condition(self, condition: Condition) -> bool:
        """Return whether these controls can express it."""
        self.column.show_value(condition.column)
        self._arrange()
        is_text = isinstance(self._column, TextColumn)
        how = ONE_OF.get(condition.operator, condition.operator) if is_text else condition.operator
        if self._column is None or how not in (FOR_TEXT if is_text else FOR_NUMBERS):
            return False
        self.operator.show_value(how)
        written = [value if isinstance(value, str) else exact_text(value) for value in condition.values]
        self._chosen = written if how.endswith("in") else []
        self.value.show_value("" if how.endswith("in") else "".join(written))
        self._arrange()
        return all(isinstance(value, str) == is_text for value in condition.values)

    def _arrange(self) -> None:
        tested = self._column
        self.operator.offer(
            {
                key: str(OPERATORS[key])
                for key in (FOR_TEXT if isinstance(tested, TextColumn) else FOR_NUMBERS)
            }
        )
        how = self.operator.value
        self.operator.setEnabled(tested is not None)
        self.values.setVisible(how.endswith("in"))
        self.values.offer_names(tested.levels.names if isinstance(tested, TextColumn) else ())
        self.values.show_names(self._chosen)
        self.value.setVisible(not how.endswith("in"))
        self.value.setEnabled(tested is not None and not how.endswith("missing"))
        is_number = tested is not None and not isinstance(tested, TextColumn)
        self.value.setPlaceholderText(
            tr("{low} to {high}", low=number(tested.low), high=number(tested.high))
            if isinstance(tested, NumberColumn)
            else ""
        )
        is_wrong = is_number and self.value.text() and _number(self.value.text()) is None
        styled(self.value, "error" if is_wrong else "")

    def _choose_column(self, name: str) -> None:
        self._chosen = []
        self.value.show_value("")
        self._follow()
        (self.value if self.value.isVisible() else self.values).setFocus()

    def _choose_values(self, names: list[str]) -> None:
        self._chosen = names
        self._follow()

    def _follow(self, gesture: Hashable = None) -> None:
        self._arrange()
        if self.condition:
            self._changed(gesture)


def _number(text: str) -> float | None:
    value = to_number(text)
    return value if value is not None and isfinite(value) else None


class FilterEdit(QWidget):
    """A condition as text, over the same as rows of controls for as long as it is simple enough."""

    def __init__(self, name: str, tip: str, act: Typed) -> None:
        super().__init__(accessibleName=name)
        self._act = act
        self.text = ExpressionEdit(name, tip, act)
        self.rows: list[ConditionRow] = []
        self._lines = column(gap=TIGHT)
        self.more = button(tr("And…"), tr("Add a condition that must hold as well"), self._add_row, "link")
        self.setLayout(column(row((self.text, 1), self.more, gap=TIGHT), self._lines, gap=TIGHT))
        self.setFocusProxy(self.text)
        # The text that the rows stand for.
        self._built: str | None = None

    def offer(self, table: Table) -> None:
        if table is not self.text.table:
            self.text.table, self._built = table, None
            self.show_value(self.text.given)

    def show_value(self, text: str) -> None:
        self.text.show_value(text)
        if text == self._built or self.text.table is None:
            return
        self._built, conditions = text, conditions_of(text)
        clear_layout(self._lines)
        self.rows = []
        is_simple = conditions is not None and len(conditions) <= MOST_CONDITIONS
        if not (is_simple and all(self._add_row().show_condition(each) for each in conditions or ())):
            clear_layout(self._lines)
            self.rows = []
        elif not self.rows:
            self._add_row()
        self.more.setEnabled(0 < len(self.rows) < MOST_CONDITIONS)

    def _add_row(self) -> ConditionRow:
        assert self.text.table is not None
        self.rows.append(added := ConditionRow(self.text.table, self._write, self._remove))
        self._lines.addWidget(added)
        self._follow_count()
        return added

    def _remove(self, gone: ConditionRow) -> None:
        self.rows.remove(gone)
        gone.hide()
        gone.deleteLater()
        self._follow_count()
        self._write(None)

    def _follow_count(self) -> None:
        self.more.setEnabled(len(self.rows) < MOST_CONDITIONS)
        for each in self.rows:
            each.remove.setVisible(len(self.rows) > 1)

    def _write(self, gesture: Hashable) -> None:
        self._built = conditions_text([each.condition for each in self.rows if each.condition])
        self._act(self._built, gesture)
