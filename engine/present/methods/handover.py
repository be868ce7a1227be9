"""What the window offers to export of a method."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.core.progress import Progress
from engine.present.charts.marks import ColumnChoice
from engine.present.export.handover import Handover, Offer
from engine.present.export.sheets import Sheet
from engine.present.methods import report
from engine.present.methods.view import MethodView
from engine.present.report.method import method_report


def method_handover(view: MethodView[Any], colour: ColumnChoice, axes: Sequence[int]) -> Handover:
    """`colour` and `axes` are those of the picture as the user has it."""

    def sheets(name: str, progress: Progress) -> list[Sheet]:
        return [report.sheet_makers(view)[name]()]

    return Handover(
        [Offer(*report.SHEETS[name], partial(sheets, name)) for name in report.sheet_makers(view)],
        report.notes(view),
        view.script if view.has_script else None,
        lambda progress: method_report(view, colour, axes),
    )
