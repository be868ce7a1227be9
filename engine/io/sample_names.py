"""The groups in the names of samples, for transposing and for the step `split`."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.core.table import Levels

FILE_PARTS = re.compile(
    r"^.*[/\\]|(?:\.(?:mzx?ml|raw|d|wiff|cdf|cel|gz|[bs]am|txt|csv|sorted))+$", re.IGNORECASE
)
_REPLICATE = re.compile(
    r"[ _.-]*(?:(?<![a-z])r|rep|replicate)?[ _.-]?\d+$|(?:[ _.-]|(?<=\d))[a-f]$", re.IGNORECASE
)


def replicate_groups(names: Sequence[str]) -> Levels | None:
    """Find ctrl and treated in ctrl_1, ctrl_2, treated_1, if most samples then share their group."""
    stems = [_REPLICATE.sub("", FILE_PARTS.sub("", name)) for name in names]
    sizes = Counter(stems)
    if (
        not all(stems)
        or len(sizes) < 2
        or 3 * sum(size for size in sizes.values() if size > 1) < 2 * len(names)
    ):
        return None
    codes = {stem: code for code, stem in enumerate(sizes)}
    return Levels(np.array([codes[stem] for stem in stems], np.int32), list(sizes))
