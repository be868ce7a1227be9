"""Everything that can be exported of one analysis, whatever its method. Each part is made when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.core.progress import Progress
from engine.core.text import Text
from engine.present.export.script import Script
from engine.present.export.sheets import Sheet
from engine.present.report.document import Document


@dataclass(frozen=True)
class Offer:
    """A table, or a few that belong together."""

    title: Text
    explanation: Text
    make: Callable[[Progress], list[Sheet]]
    # Whether it starts ticked.
    usual: bool = True


@dataclass(frozen=True)
class Handover:
    tables: Sequence[Offer]
    # The conventions and the notices, which go with any table.
    notes: Sequence[object]
    # None where no script can redo the analysis.
    script: Callable[[], Script] | None
    report: Callable[[Progress], Document]
