"""What colour each part of the picture has."""

from PySide6.QtGui import QColor

from gui.theme import colour, theme

# Places among the theme's hues.
COLUMN_HUES = (2, 4, 0)
_HUES = {"grid": 5, "area": 1, "flipped": 3, "eigen": 6, "image": 8, "figure": 0, "repeat": 8}


def hue(role: str) -> str:
    return theme().hues[_HUES[role]]


def grid_ink(strength: float = 1.0) -> QColor:
    role, opacity = ("grid", 0.75) if theme().name == "light" else ("figure", 0.5)
    return colour(hue(role), opacity * strength)


def column_hue(index: int) -> str:
    return theme().hues[COLUMN_HUES[index]]
