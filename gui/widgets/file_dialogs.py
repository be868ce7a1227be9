"""Asking for a file or a folder. The dialogs do not block, and `act` is called only for a choice."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QFileSystemModel,
    QHeaderView,
    QMessageBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.core.text import tr
from gui import preferences
from gui.theme import PAD
from gui.widgets.table_model import Index

Act = Callable[[Path], object]
# Columns of QFileSystemModel.
KIND, DATE = 2, 3


class _Details(QStyledItemDelegate):
    """Qt words a file's kind and date for the system's locale, whatever the window's language."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        file = index.data(QFileSystemModel.Roles.FileInfoRole)
        if index.column() == DATE:
            option.text = file.lastModified().toString("yyyy-MM-dd HH:mm")
        elif index.column() == KIND:
            option.text = tr("Folder") if file.isDir() else file.suffix().upper()


def _dialog(parent: QWidget, title: str, act: Act) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(preferences.last_folder()))
    # Qt's own Korean lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    # These have no effect on the system's own dialog.
    dialog.setItemDelegate(_Details(dialog))
    dialog.resize(800, 480)
    for header in dialog.findChildren(QHeaderView):
        header.resizeSection(DATE, header.fontMetrics().horizontalAdvance("0000-00-00 00:00") + PAD)

    def chosen(name: str) -> None:
        path = Path(name)
        preferences.remember_folder(path if path.is_dir() else path.parent)
        act(path)

    dialog.fileSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    return dialog


def ask_to_open(parent: QWidget, title: str, kind: str, patterns: str, act: Act) -> QFileDialog:
    dialog = _dialog(parent, title, act)
    dialog.setNameFilters([f"{kind} ({patterns} {patterns.upper()})", f"{tr('All files')} (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()
    return dialog


def ask_to_save(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], act: Act) -> QFileDialog:
    """`kinds` names the formats by suffix. `act` always gets a path that ends in one of them."""
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}

    def complete(path: Path) -> None:
        # Without this, a project saved as "data.csv" would take the place of the table it came from.
        whole = path if path.suffix.lower() in kinds else Path(f"{path}.{dialog.defaultSuffix()}")
        if whole != path and whole.exists():
            ask_to_save(parent, title, str(whole.with_suffix("")), kinds, act)
        else:
            act(whole)

    dialog = _dialog(parent, title, complete)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.selectFile(stem + next(iter(kinds)) if len(kinds) == 1 or "." in stem else stem)
    dialog.open()
    return dialog


def ask_for_folder(parent: QWidget, title: str, act: Act) -> QFileDialog:
    dialog = _dialog(parent, title, act)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()
    return dialog


def ask_to_replace(parent: QWidget, question: str, consequence: str, replace: Callable[[], object]) -> None:
    box = QMessageBox(parent.window(), textFormat=Qt.TextFormat.PlainText, text=question)
    box.setInformativeText(consequence)
    box.addButton(tr("Replace"), QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: replace())
    cancel = box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(cancel)
    box.finished.connect(box.deleteLater)
    box.open()
