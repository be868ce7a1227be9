"""Choosing which tables to export, and in what form."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.core.text import tr
from engine.present.export.handover import Offer
from gui.theme import GAP, PAD, WIDE
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import button, check_box, label
from gui.widgets.layouts import column, row


class TablesDialog(QDialog):
    def __init__(
        self, parent: QWidget, offers: Sequence[Offer], save: Callable[[Sequence[Offer], bool], object]
    ) -> None:
        """`save` is given the chosen tables, and whether they go into one workbook."""
        super().__init__(parent)
        self.setWindowTitle(tr("Export tables"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.boxes = [check_box(str(offer.title), str(offer.explanation), self._enable) for offer in offers]
        entries = []
        for offer, box in zip(offers, self.boxes, strict=True):
            box.setChecked(offer.usual)
            explanation = label(str(offer.explanation), "small")
            explanation.setIndent(WIDE - 2)
            entries.append(column(box, explanation, gap=0))
        forms = {
            True: (tr("One Excel workbook"), tr("A sheet for each table, and one with the conventions")),
            False: (tr("CSV files"), tr("A file for each table; much quicker for large ones")),
        }
        self.as_workbook = SegmentedControl(tr("Format"), forms, self._enable)

        def finish() -> None:
            chosen = [offer for offer, box in zip(offers, self.boxes, strict=True) if box.isChecked()]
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
