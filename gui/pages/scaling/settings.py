"""What the user has chosen on the Scaling page. The scaling itself is in the recipe."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["compare", "distributions", "conventions"]


@dataclass(frozen=True)
class ScalingSettings:
    mode: Mode = "compare"
    # The column id of the variable whose histograms are on show. None is the widest.
    variable: int | None = None
    # A key of PRESETS. Two tools can share a recipe, so the recipe does not tell.
    tool: str = "eigenlab"
    # Numbers from elsewhere, to be explained.
    pasted: str = ""
