"""The pace of an animation: it eases between stops, and rests at each so that it can be seen."""

from itertools import pairwise
from math import acos, cos, pi

import numpy as np

from engine.teach.matrices.paths import Path

STAGE_SECONDS, SHORTEST_LEG = 2.0, 0.4
REST, REST_AT_COLLAPSE, REST_AT_END = 0.35, 1.8, 1.2


class Timeline:
    def __init__(self, path: Path) -> None:
        count, collapses = len(path.stages), {collapse.time for collapse in path.collapses}
        # The start, the end of each stage, and each collapse.
        self.stops = sorted({index / count for index in range(count + 1)} | collapses)
        # The seconds at which it leaves the first stop, reaches the second, leaves the second, and so on.
        self._seconds = [REST]
        for start, end in pairwise(self.stops):
            self._seconds.append(self._seconds[-1] + max((end - start) * count * STAGE_SECONDS, SHORTEST_LEG))
            rest = REST_AT_END if end == 1 else REST_AT_COLLAPSE if end in collapses else REST
            self._seconds.append(self._seconds[-1] + rest)
        self.duration = self._seconds[-1]

    def time_at(self, seconds: float) -> float:
        leg, resting = divmod(int(np.searchsorted(self._seconds, seconds, "right")) - 1, 2)
        if resting or leg >= len(self.stops) - 1:
            return self.stops[min(leg + 1, len(self.stops) - 1)]
        leaves, arrives = self._seconds[2 * leg : 2 * leg + 2]
        eased = (1 - cos(pi * (seconds - leaves) / (arrives - leaves))) / 2
        return self.stops[leg] + eased * (self.stops[leg + 1] - self.stops[leg])

    def seconds_at(self, time: float) -> float:
        """At a stop, return the moment of leaving it."""
        if time >= 1:
            return self.duration
        leg = int(np.searchsorted(self.stops, time, "right")) - 1
        eased = (time - self.stops[leg]) / (self.stops[leg + 1] - self.stops[leg])
        leaves, arrives = self._seconds[2 * leg : 2 * leg + 2]
        return leaves + (arrives - leaves) * acos(1 - 2 * eased) / pi

    def next_stop(self, time: float, way: int) -> float:
        ahead = [stop for stop in self.stops[::way] if (stop - time) * way > 0]
        return ahead[0] if ahead else time
