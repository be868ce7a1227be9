"""Ticks for axes of dates and of names."""

import numpy as np

from engine.stats.prepare.time_axis import AxisUnits, as_datetimes, as_seconds

# The round steps of the calendar: a unit of numpy.datetime64, its length in seconds, and how many of it.
_STEPS = [
    (unit, seconds, count)
    for unit, seconds, counts in (
        ("ms", 0.001, (1, 2, 5, 10, 20, 50, 100, 200, 500)),
        ("s", 1, (1, 2, 5, 10, 15, 30)),
        ("m", 60, (1, 2, 5, 10, 15, 30)),
        ("h", 3600, (1, 2, 3, 6, 12)),
        ("D", 86_400, (1, 2, 7, 14)),
        ("M", 2_629_800, (1, 2, 3, 6)),
        ("Y", 31_557_600, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
    )
    for count in counts
]
# The pixels that a label needs.
ROOM = {"Y": 50, "M": 64, "ms": 150, "s": 120, "m": 100, "h": 100, "D": 84}
LETTER = 7
# The years 1 and 9999, in seconds since 1970.
FIRST, LAST = -62_135_596_800, 253_402_300_799
# 1970 began on a Thursday, and weeks begin on Mondays.
FIRST_MONDAY = 4


def ticks(units: AxisUnits, low: float, high: float, pixels: float, upright: bool) -> list[tuple[float, str]]:
    """Return the positions and labels of the ticks between two values."""
    if units.names:
        first, last = max(int(np.ceil(low)), 0), min(int(np.floor(high)), len(units.names) - 1)
        room = 18 if upright else LETTER * min(max(map(len, units.names[:50])), 16) + 10
        step = int(room * (high - low) / pixels) + 1
        return [(at, units.names[at][:16]) for at in range(first, last + 1, step)]
    per_pixel, (low, high) = (high - low) / pixels, np.clip([low, high], FIRST, LAST)
    unit, _, count = next(
        (step for step in _STEPS if step[1] * step[2] >= per_pixel * (30 if upright else ROOM[step[0]])),
        _STEPS[-1],
    )
    first, last = as_datetimes(np.array([low, high])).astype(f"M8[{unit}]").astype(np.int64).tolist()
    origin = {"Y": -1970, "D": FIRST_MONDAY}.get(unit, 0)
    moments = np.arange(first + (origin - first) % count, last + 1, count).astype(f"M8[{unit}]")
    moments = moments[as_seconds(moments) >= low]
    found, day = [], ""
    written = moments.astype("M8[m]") if unit == "h" else moments
    for at, text in zip(as_seconds(moments).tolist(), written.astype(str).tolist(), strict=True):
        # A time of day carries its date only where that changes.
        date, _, clock = text.partition("T")
        found.append(
            (at, clock if clock and (date == day or units.time_of_day) else f"{date} {clock}".strip())
        )
        day = date
    return found
