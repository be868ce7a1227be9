"""What all the pages of a window share: the workspace, the runner, and the ways to open a table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from engine.notices import InputError, Remedy
from engine.pca.analysis import Stages, analyse
from engine.pca.result import Result
from engine.progress import Progress, portion
from engine.recipe import Recipe
from engine.tables.samples import SAMPLES, load_sample
from engine.tables.table import Table
from engine.text import shorten, tr
from gui import preferences
from gui.runner import Runner
from gui.state import Origin
from gui.workspace import Opened, Workspace

# What an alert offers: the text of a button, and what it does.
Offer = tuple[str, Callable[[], object]]


class Session(QObject):
    # A sentence about something that went wrong, and a list of Offers.
    alerted = Signal(str, object)
    # With the key of a page.
    page_wanted = Signal(str)
    file_wanted = Signal()
    # With a matrix to show on the Matrix page: its text, or a MatrixRequest.
    matrix_wanted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.workspace = Workspace(self.runner, self)
        # Undo works on the active stack. A page with a history of its own makes it active while it is shown.
        self.histories = QUndoGroup(self)
        self.histories.addStack(self.workspace.history)
        self.histories.setActiveStack(self.workspace.history)
        self.runner.failed.connect(lambda error: self.alert(str(error)))

    def alert(self, message: str, *offers: Offer) -> None:
        self.alerted.emit(message, list(offers))

    def open_file(self, path: Path) -> None:
        self._open(path.name, partial(_read, Origin(path)), Recipe(), Origin(path))

    def open_sample(self, key: str) -> None:
        sample = SAMPLES[key]
        self._open(str(sample.title), lambda progress: load_sample(key), Recipe(scaling=sample.scaling), None)

    def read_again(self, origin: Origin) -> None:
        """Read the open file in another way, as one step that can be undone."""

        def replace_table(table: Table) -> None:
            self.workspace.replace_table(tr("read the file again"), table, origin=origin)

        self.runner.submit("open", partial(_read, origin), replace_table, label=tr("Reading the file again"))

    def apply_remedy(self, remedy: Remedy) -> None:
        state = self.workspace.state
        if not remedy.reading:
            self.workspace.change(str(remedy.label).lower(), recipe=remedy.applied_to(state.recipe))
        elif state.origin:
            self.read_again(Origin(state.origin.path, state.origin.options.changed(**remedy.reading)))

    def _open(
        self, name: str, read: Callable[[Progress], Table], recipe: Recipe, origin: Origin | None
    ) -> None:
        """The current work is replaced only once the new table has been read and fitted."""

        def work(progress: Progress) -> Opened:
            table, stages = read(portion(progress, 0, 0.7)), Stages()
            try:
                return Opened(
                    table, recipe, origin, stages, analyse(table, recipe, portion(progress, 0.7, 1), stages)
                )
            except InputError as problem:
                return Opened(table, recipe, origin, stages, problem)

        def refuse(error: InputError, *offers: Offer) -> None:
            self.alert(tr("Cannot open {name}. {cause}", name=shorten(name, 60), cause=error), *offers)

        def finish(opened: Opened) -> None:
            if isinstance(opened.outcome, Result):
                self._adopt(opened)
            else:
                refuse(opened.outcome, (tr("Show the table anyway"), partial(self._adopt, opened)))

        self.runner.submit(
            "open", work, finish, label=tr("Opening {name}", name=shorten(name)), failed=refuse
        )

    def _adopt(self, opened: Opened) -> None:
        if opened.origin:
            preferences.remember_file(opened.origin.path)
        self.workspace.adopt(opened)


def _read(origin: Origin, progress: Progress) -> Table:
    from engine.tables.reader import read_table

    return read_table(origin.path, origin.options, progress)
