"""What the window offers to export of a method."""

from collections.abc import Sequence
from functools import partial

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.present.charts.marks import ColumnChoice
from engine.present.export.handover import Handover, Offer
from engine.present.export.sheets import Sheet
from engine.present.methods import report
from engine.present.methods.script import has_script, script_of
from engine.present.report.method import method_report
from engine.stats.methods.outcome import Outcome


def method_handover(outcome: Outcome, recipe: Recipe, colour: ColumnChoice, axes: Sequence[int]) -> Handover:
    """`colour` and `axes` are those of the picture as the user has it."""

    def sheets(name: str, progress: Progress) -> list[Sheet]:
        return [report.sheet_makers(outcome)[name]()]

    return Handover(
        [Offer(*report.SHEETS[name], partial(sheets, name)) for name in report.sheet_makers(outcome)],
        report.notes(outcome, recipe),
        partial(script_of, outcome, recipe) if has_script(recipe) else None,
        lambda progress: method_report(outcome, recipe, colour, axes),
    )
