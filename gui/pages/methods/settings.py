"""What the Methods page shows. Everything that affects its numbers is in the recipe."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # The dimensions on the axes, counted from 0: two of them, or three for a 3D plot.
    axes: tuple[int, ...] = (0, 1)
    # "plots" or "tables", and the name of the table: none until the user picks one.
    view: str = "plots"
    sheet: str = ""
    # Whether a comparison's embeddings leave out the rows that they were fitted to.
    held_out_only: bool = False
