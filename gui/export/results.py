"""Exporting the tables, the report and the script of the analysis on show."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress, portion
from engine.core.text import Text, listing, tr
from engine.present.export.bundle import ExportBundle
from engine.present.export.destination import ConflictError, Destination
from engine.present.export.registry import TABLES
from engine.present.report.document import Document
from gui.session import Session
from gui.theme import GAP, PAD, WIDE
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import button, check_box, label
from gui.widgets.file_dialogs import ask_for_folder, ask_to_replace, ask_to_save
from gui.widgets.layouts import column, row

T = TypeVar("T")
# The share of the progress bar for making the tables. Writing them takes far longer.
MAKING = 0.05


# The groups of tables that share one check box.
_GROUPS = {
    "diagnostics": (Text("Diagnostics"), Text("T² and Q with their limits, cos² and contributions.")),
    "rotation": (
        Text("Rotated solution"),
        Text("Rotated scores, sorted loadings, communalities and variance."),
    ),
    "other": (Text("Other tables"), Text("Correlations, groups, verdicts and more.")),
}


class TablesDialog(QDialog):
    """Asks which tables to export, and in what format."""

    def __init__(
        self, parent: QWidget, names: Sequence[str], save: Callable[[list[str], bool], object]
    ) -> None:
        """`save` is given the chosen tables, and whether they go into one workbook."""
        super().__init__(parent)
        self.setWindowTitle(tr("Export tables"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.boxes, entries, members = [], [], dict[tuple[Text, Text], list[str]]()
        for name in sorted(names, key=lambda name: TABLES[name].group != "main"):
            spec = TABLES[name]
            members.setdefault(_GROUPS.get(spec.group, (spec.title, spec.explanation)), []).append(name)
        for (title, explanation), group in members.items():
            self.boxes.append(box := check_box(str(title), str(explanation), self._enable))
            box.setChecked(TABLES[group[0]].group in ("main", "rotation"))
            (caption := label(str(explanation), "small")).setIndent(WIDE - 2)
            entries.append(column(box, caption, gap=0))
        forms = {
            True: (tr("One Excel workbook"), tr("A sheet for each table, and one with the conventions")),
            False: (tr("CSV files"), tr("A file for each table; much quicker for large ones")),
        }
        self.as_workbook = SegmentedControl(tr("Format"), forms, self._enable)

        def finish() -> None:
            chosen = [*chain(*compress(members.values(), (box.isChecked() for box in self.boxes)))]
            self.accept()
            save(chosen, self.as_workbook.value)

        self.save = button(tr("Save…"), tr("Choose where to save the tables"), finish, "primary")
        buttons = row(
            self.as_workbook, None, button(tr("Cancel"), tr("Save nothing"), self.reject), self.save
        )
        buttons.insertSpacing(1, WIDE)
        self.setLayout(column(column(*entries, gap=GAP), buttons, gap=WIDE - GAP, margin=PAD + 4))

    def _enable(self, _: object) -> None:
        self.save.setEnabled(any(box.isChecked() for box in self.boxes))


class ResultExport:
    """Exports a bundle from the window. Each `ask_for` method leads the user to a `save` method."""

    def __init__(self, window: QWidget, session: Session, bundle: ExportBundle, project: Path | None) -> None:
        self._window, self._session, self.bundle = window, session, bundle
        self._stem = Path(bundle.table.name).stem
        self._inputs = [*session.shown.inputs, *filter(None, [project])]

    def ask_for_tables(self) -> None:
        def place(names: list[str], as_workbook: bool) -> None:
            if as_workbook:
                kinds, save = {".xlsx": tr("Excel workbooks")}, partial(self.save_workbook, names)
                ask_to_save(self._window, tr("Save the workbook"), f"{self._stem}-results", kinds, save)
            else:
                title = tr("Choose a folder for the CSV files")
                ask_for_folder(self._window, title, partial(self.save_folder, names))

        TablesDialog(self._window, self.bundle.names, place).open()

    def save_workbook(self, names: Sequence[str], path: Path) -> None:
        def write(path: Path, progress: Progress) -> None:
            files, _ = self.bundle.files(names, workbook=path, progress=portion(progress, 0, MAKING))
            files[path](path, portion(progress, MAKING, 1))

        self._session.export_file(path, write)

    def ask_for_script(self) -> None:
        if self.bundle.has_script:
            title = tr("Choose a folder for analysis.py and data.csv")
            ask_for_folder(self._window, title, partial(self.save_folder, [], script=True))
        else:
            self._session.alert(tr("A comparison has no script. Choose one method, and export that."))

    def save_folder(
        self, names: Sequence[str], folder: Path, script: bool = False, consent: Sequence[Path] = ()
    ) -> None:
        def write(progress: Progress) -> None:
            files, notes = self.bundle.files(names, folder, None, script, portion(progress, 0, MAKING))
            destination = Destination(folder, (), self._inputs, consent)
            destination.write(files, notes, self.bundle.fingerprint(notes), portion(progress, MAKING, 1))

        def failed(error: InputError) -> None:
            if not isinstance(error, ConflictError):
                self._session.alert(str(error))
                return
            replaced, removed = (
                listing([path.name for path in paths], 8) for paths in (error.files, error.stale)
            )
            lines = [
                tr(
                    "Edited, or not known to be from Eigenlab, and will be replaced: {names}.", names=replaced
                ),
                tr("From another analysis, and will be removed: {names}.", names=removed),
            ]
            ask_to_replace(
                self._window,
                tr("Replace files in {name}?", name=folder.name),
                "\n\n".join(compress(lines, (error.files, error.stale))),
                partial(self.save_folder, names, folder, script, [*error.files, *error.stale]),
            )

        self._session.write_file(folder, write, failed=failed)

    def ask_for_report(self) -> None:
        kinds = {".html": tr("Web pages"), ".pdf": tr("PDF documents")}
        ask_to_save(self._window, tr("Save the report"), f"{self._stem}-report", kinds, self.save_report)

    def save_report(self, path: Path) -> None:
        from gui.export.report import draw, save_report

        def work_then(work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
            self._session.runner.submit(
                ("report", path), work, done, label=tr("Writing the report"), effect="file"
            )

        def draw_next(document: Document, images: list[QImage]) -> None:
            """One picture a turn, so that the window stays responsive and the work can be cancelled."""
            if len(images) < len(document.pictures):
                images.append(draw(document.pictures[len(images)]))
                work_then(lambda progress: None, lambda _: draw_next(document, images))
            else:
                self._session.export_file(path, partial(save_report, document, images))

        work_then(self.bundle.report, lambda document: draw_next(document, []))
