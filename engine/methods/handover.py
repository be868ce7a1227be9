"""What the window offers to export of a method."""

from collections.abc import Sequence
from functools import partial

from engine.export.handover import Handover, Offer
from engine.export.sheets import Sheet
from engine.methods import report
from engine.methods.outcome import Outcome
from engine.methods.script import has_script, script_of
from engine.picture.marks import ColumnChoice
from engine.progress import Progress
from engine.recipe import Recipe
from engine.report.method import method_report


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
