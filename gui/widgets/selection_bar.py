"""How many rows are selected, and what can be done with them."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.core.text import tr, trn
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import ElidedLabel, button
from gui.widgets.layouts import row
from gui.workspace import Workspace


class SelectionBar(QWidget):
    """The number of selected rows, with links to exclude, keep, invert, deselect or copy them."""

    def __init__(self, workspace: Workspace, copy: Callable[[], object], *extras: QWidget) -> None:
        """`extras` are further things to do with a selection."""
        super().__init__()
        self._workspace = workspace
        self.hint = tr("Select rows here, or lasso points in a plot")
        self.count, self._hint = ElidedLabel(look="heading"), ElidedLabel(look="muted")
        excluding = tr("Refit without the selected rows; they stay in the table (Ctrl+E)")
        self.exclude = button(tr("Exclude and refit"), excluding, workspace.exclude_selected, "link")
        keeping = tr("Refit with the selected rows alone; the others stay in the table (Ctrl+K)")
        self.keep = button(tr("Keep only these"), keeping, workspace.keep_only_selected, "link")
        inverting = tr("Select the other rows instead (Ctrl+I)")
        self.invert = button(tr("Invert"), inverting, workspace.invert_selection, "link")
        self.clear = button(
            tr("Deselect"), tr("Clear the selection (Esc)"), lambda: workspace.select(None), "link"
        )
        self.copy = button(
            tr("Copy"), tr("Copy the selection, or else the whole table, for a spreadsheet"), copy, "link"
        )
        self._for_selection = [*extras, self.exclude, self.keep, self.invert, self.clear]
        layout = row(self.count, self._hint, None, *self._for_selection, self.copy)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)
        workspace.watch(self, Aspect.SELECTION, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        count = int(np.count_nonzero(self._workspace.state.selection))
        self.count.setText(
            trn("{n:,} row selected", "{n:,} rows selected", count) if count else tr("All rows")
        )
        self._hint.setText("" if count else self.hint)
        for action in self._for_selection:
            action.setVisible(count > 0)
