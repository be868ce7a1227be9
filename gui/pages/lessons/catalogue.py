"""The list of lessons, with the learner's progress, and the lecturer's tools beside it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.core.notices import InputError
from engine.core.text import shorten, tr
from engine.teach.lessons.names import Learner
from engine.teach.lessons.reading import LessonFile, read_lesson
from engine.teach.lessons.record import Record, Records, claim_unnamed, save_record
from engine.teach.lessons.wording import Phrase
from gui.lessons import kept
from gui.lessons.saving import ask_to_save_answers
from gui.pages.lessons.lecturers import LecturersTools
from gui.pages.lessons.tile import TILES_ACROSS, LessonTile
from gui.session import AlertAction, Session
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import button, described, label
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import clear_layout, column, form, row, scrolling, side_panel


class Catalogue(QWidget):
    def __init__(self, session: Session, open_lesson: Callable[[LessonFile], object]) -> None:
        super().__init__()
        self._session, self._open_lesson = session, open_lesson
        self.tiles: dict[str, LessonTile] = {}
        self._alerted = ""
        # Who was learning when the list appeared, and someone else whose answers it offers to show.
        self._earlier = self._other = Learner()
        self._files: list[LessonFile] = []
        self._records = Records(kept.progress_folder())
        self._grid = QGridLayout()
        self._grid.setSpacing(PAD)
        self.name = described(
            QLineEdit(maxLength=80),
            tr("Your name"),
            tr("As on the class list. Progress is kept for each name."),
        )
        self.seed = described(
            QLineEdit(maxLength=80, placeholderText=tr("None")),
            tr("Class seed"),
            tr("A word from your lecturer, which gives each learner other numbers"),
        )
        for box in (self.name, self.seed):
            box.textEdited.connect(self._change_learner)
        self.name.returnPressed.connect(self.seed.setFocus)
        self.seed.returnPressed.connect(self._focus_on_next_lesson)
        self.whose, self.elsewhere = label("", "muted", wrap=True), label("", "muted", wrap=True)
        self.switch = button(
            tr("Show those answers"), tr("Go back to that name and seed"), self._switch, "link"
        )
        self.save = button(
            tr("Save my answers…"),
            tr("Save one sheet of every lesson that you have begun"),
            partial(ask_to_save_answers, self, session),
        )
        self.open = button(
            tr("Open a lesson file…"), tr("Open a lesson that a lecturer wrote"), self._choose_file
        )
        self.lecturers = LecturersTools(session, self.alert)
        side = side_panel(
            label(tr("Learner"), "heading"),
            form(self.name, self.seed),
            self.whose,
            self.elsewhere,
            row(self.switch, None),
            self.save,
            self.open,
            self.lecturers,
            None,
        )
        heading = column(
            label(tr("Lessons"), "hero"),
            label(
                tr("Predict, try it on the real pages, then read why. Your own table stays as it is."),
                "muted",
            ),
            gap=0,
        )
        self._scroller = scrolling(column(heading, self._grid, None, gap=PAD + TIGHT, margin=GAP))
        self.setLayout(row((self._scroller, 1), side))

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        self._earlier = learner = kept.learner()
        self.name.setText(learner.name)
        self.seed.setText(learner.seed)
        self._files, self._records = kept.listed_lessons(), Records(kept.progress_folder())
        clear_layout(self._grid)
        self.tiles = {file.key: self._tile(file, index) for index, file in enumerate(self._files)}
        for index, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, *divmod(index, TILES_ACROSS))
            self._grid.setColumnStretch(index % TILES_ACROSS, 1)
            tile.stepped.connect(partial(self._step_from, index))
        self._show_progress()
        if learner.name:
            self._focus_on_next_lesson()
        else:
            self.name.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        # Only now is the name whole, and not the first letters of one.
        if not event.spontaneous():
            claim_unnamed(kept.progress_folder(), self._files, kept.learner())
            self._withdraw_alert()

    def alert(self, message: object, *offers: AlertAction) -> None:
        """It is about the list, and goes when the list does."""
        self._alerted = str(message)
        self._session.alert(self._alerted, *offers)

    def _withdraw_alert(self) -> None:
        if self._alerted:
            self._session.alert_withdrawn.emit(self._alerted)
        self._alerted = ""

    def focus_on(self, file: LessonFile) -> None:
        self.tiles.get(file.key, self.open).setFocus()
        self._scroller.ensureWidgetVisible(self.tiles.get(file.key, self._scroller), 0, GAP)

    def _focus_on_next_lesson(self) -> None:
        whose = kept.learner()
        to_do = (f for f in self._files if self._records.of(f, whose).settled < f.lesson.question_count)
        self.focus_on(next(to_do, self._files[0]))

    def _step_from(self, index: int, step: int) -> None:
        if 0 <= index + step < len(self._files):
            self.focus_on(self._files[index + step])

    def _change_learner(self) -> None:
        kept.remember_learner(self.name.text(), self.seed.text())
        self._withdraw_alert()
        self._show_progress()

    def _switch(self) -> None:
        self.name.setText(self._other.name)
        self.seed.setText(self._other.seed)
        self._change_learner()
        self._focus_on_next_lesson()

    def _show_progress(self) -> None:
        learner, work_of = kept.learner(), partial(self._records.begun, self._files)
        for file in self._files:
            self.tiles[file.key].show_record(self._records.of(file, learner))
        shown = work_of(learner)
        self.save.setEnabled(bool(shown))
        self.whose.setText(_whose(learner))
        likely = Learner(), Learner(learner.name), self._earlier
        other = next((each for each in likely if work_of(each) - shown), None)
        self._other = other or learner
        self.elsewhere.setText(
            tr("Other answers are kept for {learner}.", learner=_described(self._other))
            if self._other.name
            else tr("Other answers were given with no name.")
        )
        for part in (self.elsewhere, self.switch):
            part.setVisible(other is not None)

    def _tile(self, file: LessonFile, index: int) -> LessonTile:
        return LessonTile(
            file.lesson,
            shorten(file.path.name) if file.is_own else tr("Lesson {n}", n=index + 1),
            # A lecturer's file is read again, since it may just have been edited.
            partial(self.open_file, file.path) if file.is_own else partial(self._open_lesson, file),
            partial(self._ask_to_restart, file),
            partial(self._rewrite, file, Record.brought_back),
        )

    def _ask_to_restart(self, file: LessonFile) -> None:
        self.alert(
            tr("Clear your answers to “{title}”?", title=shorten(str(Phrase(file.lesson.title)))),
            (tr("Clear them"), partial(self._rewrite, file, Record.started_again)),
        )

    def _rewrite(self, file: LessonFile, change: Callable[[Record], Record]) -> None:
        records, whose = Records(kept.progress_folder()), (file, kept.learner())
        try:
            save_record(change(records.of(*whose)), records.path_in_use(*whose))
        except InputError as error:
            self.alert(error)
        self._records = Records(kept.progress_folder())
        self.focus_on(file)
        self._show_progress()

    def _choose_file(self) -> None:
        ask_to_open(self, tr("Open a lesson"), tr("Lesson files"), "*.toml", self.open_file)

    def open_file(self, path: Path) -> None:
        try:
            self._open_lesson(read_lesson(path))
        except InputError as error:
            self.alert(error)


def _whose(learner: Learner) -> str:
    if learner.name:
        return tr("Showing the progress of {learner}.", learner=_described(learner))
    if learner.seed:
        return tr("Type your name first. With a class seed, it decides your numbers.")
    return tr("You can begin with no name, and add it later.")


def _described(learner: Learner) -> str:
    name = shorten(learner.name, 24)
    return tr("{name}, seed {seed}", name=name, seed=shorten(learner.seed, 24)) if learner.seed else name
