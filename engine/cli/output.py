"""What a batch analysis hands back, whatever its method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from engine.core.recipe import Recipe
from engine.present.export.sheets import Sheet

if TYPE_CHECKING:
    from engine.present.export.script import Script
    from engine.present.report.document import Document


@dataclass(frozen=True)
class Output:
    """Each form is worked out only if it is asked for."""

    fields: Callable[[], dict[str, Any]]
    summary: Callable[[], str]
    sheets: Callable[[], Sequence[Sheet]]
    # The conventions and the notices, which go into the folder with the sheets.
    notes: Callable[[], Sequence[object]]
    # As it was used, with every option of the method in it.
    recipe: Recipe
    script: "Callable[[], Script | None]"
    report: "Callable[[], Document]"
