"""The words of a step: what it does, the arithmetic of one number, and its lines of NumPy."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit

from engine.core.text import tr
from engine.present.export.sheets import write_csv
from engine.teach.steps.arithmetic import Arithmetic
from engine.teach.steps.code import DATA_FILE, data_sheet, lines_of, needs_file, script_to
from engine.teach.steps.story import STEPS, formula_of, sentences_of
from engine.teach.steps.walk import Walk
from gui.session import Session
from gui.theme import GAP, PAD, SMALL_SIZE, TIGHT, enlarged
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.file_dialogs import ask_to_save
from gui.widgets.formula import Formula
from gui.widgets.layouts import column, row


class StoryCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.sentences = label("", "title", wrap=True), label(wrap=True)
        self.formula = Formula(tr("Formula"), 17, fitting=True, centred=True)
        words = column(self.title, self.sentences, None, gap=TIGHT)
        self.setLayout(row((words, 6), (self.formula, 5), gap=PAD, margin=PAD - 2))
        self.setMinimumHeight(112)

    def show_step(self, walk: Walk, step: str) -> None:
        self.title.setText(str(STEPS[step].title))
        self.sentences.setText(sentences_of(walk, step))
        self.formula.show_formula(formula_of(walk, step))


class _LowCard(QFrame):
    """The two under the walk, which have one height."""

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            self.fit_type()
        return super().event(event)

    def fit_type(self) -> None:
        self.setFixedHeight(40 + enlarged(76))


class ArithmeticCard(_LowCard):
    def __init__(self) -> None:
        super().__init__()
        styled(self, "card")
        self.title, self.note = ElidedLabel("", "heading"), ElidedLabel("", "muted")
        self.formula = Formula(tr("Arithmetic"), 16, fitting=True)
        self.copy = button(
            tr("Copy"),
            tr("Copy this arithmetic as text"),
            lambda: QApplication.clipboard().setText(self.formula.text),
            "link",
        )
        layout = column(row(self.title, (self.note, 1), self.copy, gap=PAD), (self.formula, 1), gap=0)
        layout.setContentsMargins(PAD, TIGHT + 2, GAP, TIGHT)
        self.setLayout(layout)

    def show_arithmetic(self, arithmetic: Arithmetic) -> None:
        self.title.setText(arithmetic.title)
        self.note.setText(arithmetic.note or tr("Click any number to see its arithmetic."))
        described(self.note, tr("Note"), self.note.text())
        self.formula.show_formula(arithmetic.formula)

    def forget(self) -> None:
        self.title.clear()
        self.note.clear()
        self.formula.show_formula("")


class CodeCard(_LowCard):
    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(self, "card")
        self._session = session
        self._shown: tuple[Walk, str] | None = None
        self.code = described(QPlainTextEdit(readOnly=True), tr("NumPy"), tr("The lines that do this step"))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setTabChangesFocus(True)
        self.code.setStyleSheet(
            "QPlainTextEdit:!focus { border-color: transparent; } QPlainTextEdit { padding: 0; }"
        )
        tip = tr("Save the rows and variables used, as the file that the first step reads")
        self.save = button(tr("Save {file}…", file=DATA_FILE), tip, self._ask_where, "link")
        self.copy = button(
            tr("Copy the script"), tr("Copy the lines of every step so far"), self._copy, "link"
        )
        heading = row(label(tr("In NumPy"), "heading"), None, self.save, self.copy)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        layout = column(heading, (self.code, 1), gap=0)
        layout.setContentsMargins(GAP, TIGHT + 2, GAP, TIGHT)
        self.setLayout(layout)

    def fit_type(self) -> None:
        super().fit_type()
        face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        face.setPixelSize(enlarged(SMALL_SIZE))
        self.code.setFont(face)

    def show_step(self, walk: Walk, step: str) -> None:
        self._shown = walk, step
        self.code.setPlainText(lines_of(walk, step))
        self.save.setVisible(needs_file(walk))

    def forget(self) -> None:
        self._shown = None
        self.code.clear()

    def _copy(self) -> None:
        if self._shown:
            QApplication.clipboard().setText(script_to(*self._shown))

    def _ask_where(self) -> None:
        ask_to_save(self, tr("Save the data"), Path(DATA_FILE).stem, {".csv": tr("CSV file")}, self._save)

    def _save(self, path: Path) -> None:
        if self._shown:
            self._session.export_file(path, partial(write_csv, data_sheet(self._shown[0])))
