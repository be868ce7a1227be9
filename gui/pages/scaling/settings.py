"""What the user has chosen on the Scaling page. The scaling itself is in the recipe."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from engine.teach.conventions.pasted import beginning
from engine.teach.conventions.presets import PRESETS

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

    def mended(self) -> "ScalingSettings":
        """Return settings that can be shown, whatever a file or a lesson put in them."""
        return replace(
            self,
            mode=self.mode if self.mode in get_args(Mode) else "compare",
            tool=self.tool if self.tool in PRESETS else "eigenlab",
            pasted=beginning(self.pasted),
        )
