"""The list of lessons, with the learner's progress, and the lecturer's tools beside it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QProgressBar, QPushButton, QWidget

from engine.export.sheets import Sheet
from engine.lessons.reading import LessonFile, course, read_lesson
from engine.lessons.record import Attempt, Record, load_record, record_path, save_record
from engine.lessons.sheets import answer_key, answer_sheet, learners_of
from engine.lessons.variant import make_variant
from engine.lessons.wording import Phrase
from engine.notices import InputError
from engine.progress import Progress
from engine.text import shorten, tr
from gui.lessons import kept
from gui.lessons.cards import prose
from gui.lessons.saving import ask_to_save_sheet
from gui.session import Session
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import button, described, label
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import Fold, clear_layout, column, form, row, scrolling, side_panel

TILES_ACROSS = 3


class Catalogue(QWidget):
    def __init__(self, session: Session, open_lesson: Callable[[LessonFile], object]) -> None:
        super().__init__()
        self._session, self._open_lesson = session, open_lesson
        self.tiles: dict[str, QPushButton] = {}
        self.restarts: dict[str, QPushButton] = {}
        self._files: list[LessonFile] = []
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
        self.save = button(
            tr("Save my answers…"),
            tr("Save one sheet of every lesson that you have begun"),
            self._save_answers,
        )
        self.open = button(
            tr("Open a lesson file…"), tr("Open a lesson that a lecturer wrote"), self._choose_file
        )
        self.class_list = described(
            QPlainTextEdit(placeholderText=tr("The class list: one name a line"), tabChangesFocus=True),
            tr("Class list"),
            tr("Each name gets its own answers in the key, for the seed above"),
        )
        self.key = button(
            tr("Save the answer key…"),
            tr("The right answers to every lesson listed, for each learner"),
            self._save_key,
        )
        guide = button(
            tr("How to run a lab or write a lesson"),
            tr("Open the manual's page for lecturers"),
            partial(session.help_wanted.emit, "lessons.md"),
            "link",
        )
        self.lecturers = Fold(
            tr("For lecturers"),
            tr("Answer keys, and lessons of your own"),
            column(self.class_list, self.key, guide),
        )
        side = side_panel(
            label(tr("Learner"), "heading"),
            form(self.name, self.seed),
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
        self.setLayout(
            row((scrolling(column(heading, self._grid, None, gap=PAD + TIGHT, margin=GAP)), 1), side)
        )

    def showEvent(self, event: QShowEvent) -> None:
        learner = kept.learner()
        self.name.setText(learner.name)
        self.seed.setText(learner.seed)
        self._files = [*course().values(), *kept.own_lessons()]
        self._list()

    def _change_learner(self) -> None:
        kept.remember_learner(self.name.text(), self.seed.text())
        self._list()

    def _record_path(self, file: LessonFile) -> Path:
        return record_path(kept.progress_folder(), file, kept.learner())

    def _begun(self) -> list[LessonFile]:
        return [file for file in self._files if load_record(self._record_path(file)).is_begun]

    def _list(self) -> None:
        clear_layout(self._grid)
        self.tiles, self.restarts = {}, {}
        for index, file in enumerate(self._files):
            self.tiles[file.key] = tile = self._tile(file, index)
            self._grid.addWidget(tile, *divmod(index, TILES_ACROSS))
            self._grid.setColumnStretch(index % TILES_ACROSS, 1)
        self.save.setEnabled(bool(self._begun()))

    def _tile(self, file: LessonFile, index: int) -> QPushButton:
        lesson, record = file.lesson, load_record(self._record_path(file))
        title, summary = Phrase(lesson.title), Phrase(lesson.summary)
        # A lecturer's file is read again, since it may just have been edited.
        act = partial(self.open_file, file.path) if file.is_own else partial(self._open_lesson, file)
        tile = button("", str(summary), act, "tile")
        tile.setAccessibleName(str(title))
        place = shorten(file.path.name) if file.is_own else tr("Lesson {n}", n=index + 1)
        done, total = min(record.settled, lesson.question_count), lesson.question_count
        bar = QProgressBar(textVisible=False, maximum=max(total, 1), value=done)
        restart = self.restarts[file.key] = button(
            tr("Start again"), tr("Forget your answers to this lesson"), partial(self._restart, file), "link"
        )
        count = label(tr("{done} of {total} questions", done=done, total=total), "small")
        count.setMinimumHeight(22)
        words = prose(title.markup, "title"), prose(summary.markup)
        tile.setLayout(
            column(label(place, "role"), *words, None, row(count, None, restart), bar, gap=TIGHT, margin=PAD)
        )
        restart.setVisible(record.is_begun)
        tile.setMinimumSize(200, 178)
        return tile

    def _restart(self, file: LessonFile) -> None:
        path = self._record_path(file)
        before = load_record(path)
        if self._replace_record(path, Record()):
            self._session.alert(
                tr("Your answers to “{title}” were cleared.", title=shorten(str(Phrase(file.lesson.title)))),
                (tr("Bring them back"), partial(self._replace_record, path, before)),
            )

    def _replace_record(self, path: Path, record: Record) -> bool:
        try:
            save_record(record, path)
        except InputError as error:
            self._session.alert(str(error))
            return False
        self._list()
        return True

    def _choose_file(self) -> None:
        ask_to_open(self, tr("Open a lesson"), tr("Lesson files"), "*.toml", self.open_file)

    def open_file(self, path: Path) -> None:
        try:
            self._open_lesson(read_lesson(path))
        except InputError as error:
            self._session.alert(str(error))

    def _save_answers(self) -> None:
        files, learner, folder = self._begun(), kept.learner(), kept.progress_folder()

        def make(progress: Progress) -> Sheet:
            return answer_sheet([Attempt(make_variant(file, learner, progress), folder) for file in files])

        ask_to_save_sheet(self, self._session, tr("Save my answers"), f"answers {learner.name}", make)

    def _save_key(self) -> None:
        seed, names = kept.learner().seed, self.class_list.toPlainText()
        try:
            learners = learners_of(names, seed)
        except InputError as error:
            self._session.alert(str(error))
            return
        make = partial(answer_key, list(self._files), learners)
        ask_to_save_sheet(self, self._session, tr("Save the answer key"), f"key {seed}", make)
