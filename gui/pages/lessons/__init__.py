"""The Lessons page: the list of lessons, or one of them beside the pages that it drives."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from engine.core.text import tr
from engine.present.export.handover import Handover
from engine.teach.lessons.reading import LessonFile
from engine.teach.lessons.record import Attempt
from engine.teach.lessons.variant import Variant, make_variant
from gui.lessons import kept
from gui.lessons.panel import LessonPanel
from gui.lessons.stage import LessonStage
from gui.pages.base import Page
from gui.pages.lessons.catalogue import Catalogue
from gui.pages.settings import LessonsSettings
from gui.session import Session
from gui.widgets.layouts import column, container, row


class LessonsPage(Page[LessonsSettings]):
    """The list of lessons, or the open lesson beside its stage."""

    Settings = LessonsSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.catalogue = Catalogue(session, self.open_lesson)
        self.stage = LessonStage(session)
        self.panel = LessonPanel(self.stage)
        self._room, self._stack = container(row(self.panel, (self.stage, 1))), QStackedWidget()
        for view in (self.catalogue, self._room):
            self._stack.addWidget(view)
        self.setLayout(column(self._stack))
        self.panel.closed.connect(self.show_list)

    def handover(self) -> Handover | None:
        is_staged = self.settings.lesson and self.stage.is_ready
        return self.stage.current.handover() if is_staged else super().handover()

    def restore(self, settings: LessonsSettings) -> None:
        """A project names a lesson but never a file, so only a lesson that is on the list can open."""
        files = {file.key: file for file in kept.listed_lessons()}
        if file := files.get(settings.lesson):
            self.open_lesson(file)

    def show_settings(self) -> None:
        self._stack.setCurrentWidget(self._room if self.settings.lesson else self.catalogue)

    def show_list(self) -> None:
        self.store.navigate(lesson="")
        self.catalogue.focus_on(self.panel.attempt.variant.file)

    def open_lesson(self, file: LessonFile) -> None:
        learner, refuse = kept.learner(), self.catalogue.alert
        if learner.seed and not learner.name:
            refuse(tr("Type your name first. With a class seed, it decides your numbers."))
            self.catalogue.name.setFocus()
            return
        work = partial(make_variant, file, learner)
        self.session.runner.submit(self, work, self._begin, label=tr("Opening the lesson"), failed=refuse)

    def _begin(self, variant: Variant) -> None:
        kept.remember_lesson(variant.file)
        self.store.navigate(lesson=variant.file.key)
        self.panel.begin(Attempt(variant, kept.progress_folder()))
