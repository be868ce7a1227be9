"""Everything that can be exported of one analysis, whatever its method. Each part is made when asked for."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import NumberColumn, Table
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


def fingerprint(table: Table, recipe: Recipe, heading: str) -> str:
    """Tell analyses apart by their data, their choices and the heading that names their method."""
    choices = msgspec.json.encode([heading, recipe], enc_hook=lambda rows: rows.ids.tolist())
    digest = hashlib.sha256(choices)
    for column in table.columns:
        if isinstance(column, NumberColumn):
            digest.update(np.ascontiguousarray(column.values).data)
        else:
            digest.update(column.levels.codes.astype(np.int64).data)
            digest.update(msgspec.json.encode(list(column.levels.names)))
        digest.update(column.name.encode())
    return digest.hexdigest()
