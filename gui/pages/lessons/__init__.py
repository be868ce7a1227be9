"""The Lessons page: the list of lessons, or one of them beside the pages that it drives."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from engine.teach.lessons.reading import LessonFile
from engine.teach.lessons.record import Attempt
from engine.teach.lessons.variant import Variant, make_variant
from gui.lessons import kept
from gui.lessons.panel import LessonPanel
from gui.lessons.stage import Stage
from gui.pages.lessons.catalogue import Catalogue
from gui.session import Session
from gui.widgets.layouts import column, holding, row


class LessonsPage(QWidget):
    @dataclass(frozen=True)
    class Settings:
        # The key of the lesson on show, or empty for the list.
        lesson: str = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.catalogue = Catalogue(session, self.open_lesson)
        self.stage = Stage(session)
        self.panel = LessonPanel(self.stage)
        self._room, self._stack = holding(row(self.panel, (self.stage, 1))), QStackedWidget()
        for view in (self.catalogue, self._room):
            self._stack.addWidget(view)
        self.setLayout(column(self._stack))
        self.panel.closed.connect(self.show_list)

    @property
    def settings(self) -> Settings:
        return self.Settings(
            self.panel.attempt.variant.file.key if self._stack.currentWidget() is self._room else ""
        )

    @property
    def inner_page(self) -> QWidget:
        """The page whose results are on show."""
        is_staged = self._stack.currentWidget() is self._room and self.stage.is_ready
        return self.stage.current if is_staged else self

    def restore(self, settings: Settings) -> None:
        """A project names a lesson but never a file, so only a lesson that is on the list can open."""
        files = {file.key: file for file in kept.listed_lessons()}
        if file := files.get(settings.lesson):
            self.open_lesson(file)

    def show_list(self) -> None:
        self._stack.setCurrentWidget(self.catalogue)
        self.catalogue.focus_on(self.panel.attempt.variant.file)

    def open_lesson(self, file: LessonFile) -> None:
        learner, refuse = kept.learner(), self.catalogue.alert
        if learner.seed and not learner.name:
            refuse(tr("Type your name first. With a class seed, it decides your numbers."))
            self.catalogue.name.setFocus()
            return
        work = partial(make_variant, file, learner)
        self._session.runner.submit(self, work, self._begin, label=tr("Opening the lesson"), failed=refuse)

    def _begin(self, variant: Variant) -> None:
        kept.remember_lesson(variant.file)
        self._stack.setCurrentWidget(self._room)
        self.panel.begin(Attempt(variant, kept.progress_folder()))
