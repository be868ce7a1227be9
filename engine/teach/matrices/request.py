"""What another page hands over when it wants a matrix shown."""

from dataclasses import dataclass

from engine.core.arrays import Matrix


@dataclass(frozen=True, eq=False)
class MatrixRequest:
    # (2, 2) or (3, 3).
    matrix: Matrix
    name: str = "A"
    # A cloud to move in place of the usual figure: (2 or 3, n), a few thousand points at most.
    figure: Matrix | None = None
    caption: str = ""
