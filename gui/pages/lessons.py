"""The Lessons page: the list of lessons, or an open lesson beside the pages that it controls."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QStackedWidget,
    QWidget,
)

from engine.core.notices import InputError
from engine.core.text import shorten, tr
from engine.teach.lessons.answers import (
    Attempt,
    LessonProgress,
    ProgressStore,
    answer_key,
    claim_unnamed,
    learners_of,
    save_record,
)
from engine.teach.lessons.lesson_file import Lesson, LessonFile, read_lesson
from engine.teach.lessons.namespace import Learner
from engine.teach.lessons.text import LessonText
from engine.teach.lessons.variant import LessonVariant, make_variant
from gui.lessons import storage
from gui.lessons.panel import LessonPanel, prose
from gui.lessons.stage import LessonStage
from gui.lessons.storage import ask_to_save_answers, ask_to_save_sheet
from gui.pages.base import Page
from gui.pages.settings import LessonsSettings
from gui.session import AlertAction, Session
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import Collapsible, clear_layout, column, container, form, row, scrolling, side_panel

if TYPE_CHECKING:
    from engine.present.export.bundle import ExportBundle

Act = Callable[[], object]
TILES_ACROSS = 3
_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -TILES_ACROSS,
    Qt.Key.Key_Down: TILES_ACROSS,
}


class LessonTile(QPushButton):
    """A button that opens a lesson and shows the learner's progress in it."""

    # With how many places further on the list an arrow key leads.
    stepped = Signal(int)

    def __init__(self, lesson: Lesson, place: str, begin: Act, restart: Act, bring_back: Act) -> None:
        super().__init__()
        title, summary = LessonText(lesson.title), LessonText(lesson.summary)
        styled(described(self, str(title), str(summary)), "tile")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: begin())
        self._total = lesson.question_count
        self._bar = QProgressBar(textVisible=False, maximum=max(self._total, 1))
        self._count, heading = label("", "small"), ElidedLabel(place, "role")
        self.bring_back = button(
            tr("Bring back answers"),
            tr("Return to the answers that you cleared. Any given since then are kept in their place."),
            bring_back,
            "link",
        )
        self.restart = button(tr("Start again"), tr("Clear your answers to this lesson"), restart, "link")
        for line in (self._count, heading):
            line.setMinimumHeight(22)
        words = prose(title.markup, "title"), prose(summary.markup)
        above, below = row((heading, 1), self.bring_back), row(self._count, None, self.restart)
        self.setLayout(column(above, *words, None, below, self._bar, gap=TIGHT, margin=PAD))
        self.setMinimumSize(200, 178)

    def show_record(self, record: LessonProgress) -> None:
        done = min(record.answered_count, self._total)
        self._bar.setValue(done)
        self._count.setText(tr("{done} of {total} questions", done=done, total=self._total))
        self.restart.setVisible(record.is_begun)
        self.bring_back.setVisible(bool(record.cleared))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)


class LessonsPage(Page[LessonsSettings]):
    """Switches between the list of lessons and the open lesson."""

    Settings = LessonsSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.catalogue = LessonList(session, self.open_lesson)
        self.stage = LessonStage(session)
        self.panel = LessonPanel(self.stage)
        self._room, self._stack = container(row(self.panel, (self.stage, 1))), QStackedWidget()
        for view in (self.catalogue, self._room):
            self._stack.addWidget(view)
        self.setLayout(column(self._stack))
        self.panel.closed.connect(self.show_list)

    def export_bundle(self) -> "ExportBundle | None":
        is_staged = self.settings.lesson and self.stage.is_ready
        return self.stage.current.export_bundle() if is_staged else super().export_bundle()

    def restore(self, settings: LessonsSettings) -> None:
        """A project names a lesson but never a file, so only a lesson that is on the list can open."""
        files = {file.key: file for file in storage.listed_lessons()}
        if file := files.get(settings.lesson):
            self.open_lesson(file)

    def show_settings(self) -> None:
        self._stack.setCurrentWidget(self._room if self.settings.lesson else self.catalogue)

    def show_list(self) -> None:
        self.store.navigate(lesson="")
        self.catalogue.focus_on(self.panel.attempt.variant.file)

    def open_lesson(self, file: LessonFile) -> None:
        learner, refuse = storage.current_learner(), self.catalogue.alert
        if learner.seed and not learner.name:
            refuse(tr("Type your name first. With a class seed, it decides your numbers."))
            self.catalogue.name.setFocus()
            return
        work = partial(make_variant, file, learner)
        self.session.runner.submit(self, work, self._begin, label=tr("Opening the lesson"), failed=refuse)

    def _begin(self, variant: LessonVariant) -> None:
        storage.remember_lesson(variant.file)
        self.store.navigate(lesson=variant.file.key)
        self.panel.begin(Attempt(variant, storage.progress_folder()))


class LessonList(QWidget):
    """The lessons as tiles, beside the learner's name and seed and the lecturer's tools."""

    def __init__(self, session: Session, open_lesson: Callable[[LessonFile], object]) -> None:
        super().__init__()
        self._session, self._open_lesson = session, open_lesson
        self.tiles: dict[str, LessonTile] = {}
        self._alerted = ""
        # Who was learning when the list appeared, and someone else whose answers it offers to show.
        self._earlier = self._other = Learner()
        self._files: list[LessonFile] = []
        self._records = ProgressStore(storage.progress_folder())
        self._grid = QGridLayout()
        self._grid.setSpacing(PAD)
        self.name = described(
            QLineEdit(maxLength=80),
            tr("Your name"),
            tr("As on the class list. Progress is saved for each name."),
        )
        self.seed = described(
            QLineEdit(maxLength=80, placeholderText=tr("None")),
            tr("Class seed"),
            tr("A word from your lecturer, which gives each learner different numbers"),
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
        self.lecturers = LecturerTools(session, self.alert)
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
        self._earlier = learner = storage.current_learner()
        self.name.setText(learner.name)
        self.seed.setText(learner.seed)
        self._files, self._records = storage.listed_lessons(), ProgressStore(storage.progress_folder())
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
            claim_unnamed(storage.progress_folder(), self._files, storage.current_learner())
            self._withdraw_alert()

    def alert(self, message: object, *offers: AlertAction) -> None:
        """Show an alert that is withdrawn when the list is hidden."""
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
        whose = storage.current_learner()
        to_do = (
            f for f in self._files if self._records.of(f, whose).answered_count < f.lesson.question_count
        )
        self.focus_on(next(to_do, self._files[0]))

    def _step_from(self, index: int, step: int) -> None:
        if 0 <= index + step < len(self._files):
            self.focus_on(self._files[index + step])

    def _change_learner(self) -> None:
        storage.remember_learner(self.name.text(), self.seed.text())
        self._withdraw_alert()
        self._show_progress()

    def _switch(self) -> None:
        self.name.setText(self._other.name)
        self.seed.setText(self._other.seed)
        self._change_learner()
        self._focus_on_next_lesson()

    def _show_progress(self) -> None:
        learner, work_of = storage.current_learner(), partial(self._records.begun, self._files)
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
            shorten(file.path.name) if file.is_custom else tr("Lesson {n}", n=index + 1),
            # A lecturer's file is read again, since it may just have been edited.
            partial(self.open_file, file.path) if file.is_custom else partial(self._open_lesson, file),
            partial(self._ask_to_restart, file),
            partial(self._rewrite, file, LessonProgress.restored),
        )

    def _ask_to_restart(self, file: LessonFile) -> None:
        self.alert(
            tr("Clear your answers to “{title}”?", title=shorten(str(LessonText(file.lesson.title)))),
            (tr("Clear them"), partial(self._rewrite, file, LessonProgress.restarted)),
        )

    def _rewrite(self, file: LessonFile, change: Callable[[LessonProgress], LessonProgress]) -> None:
        records, whose = ProgressStore(storage.progress_folder()), (file, storage.current_learner())
        try:
            save_record(change(records.of(*whose)), records.path_in_use(*whose))
        except InputError as error:
            self.alert(error)
        self._records = ProgressStore(storage.progress_folder())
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


class LecturerTools(Collapsible):
    """A collapsible form that saves the answer key for a class list."""

    def __init__(self, session: Session, refuse: Callable[[InputError], object]) -> None:
        tools = column()
        super().__init__(tr("For lecturers"), tr("Answer keys, and lessons of your own"), tools)
        self._session, self._refuse = session, refuse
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
            partial(session.help_wanted.emit, "lessons.md#running-a-lab"),
            "link",
        )
        tools.addLayout(column(self.class_list, self.key, guide))

    def _save_key(self) -> None:
        seed = storage.current_learner().seed
        try:
            make = partial(
                answer_key, storage.listed_lessons(), learners_of(self.class_list.toPlainText(), seed)
            )
        except InputError as error:
            self._refuse(error)
        else:
            ask_to_save_sheet(self, self._session, tr("Save the answer key"), f"key {seed}", make)
