"""The lecturer's tools, folded away beside the list of lessons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from engine.core.notices import InputError
from engine.core.text import tr
from engine.teach.lessons.sheets import answer_key, learners_of
from gui.lessons import kept
from gui.lessons.saving import ask_to_save_sheet
from gui.session import Session
from gui.widgets.controls import button, described
from gui.widgets.layouts import Collapsible, column


class LecturersTools(Collapsible):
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
        seed = kept.learner().seed
        try:
            make = partial(
                answer_key, kept.listed_lessons(), learners_of(self.class_list.toPlainText(), seed)
            )
        except InputError as error:
            self._refuse(error)
        else:
            ask_to_save_sheet(self, self._session, tr("Save the answer key"), f"key {seed}", make)
