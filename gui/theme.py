"""The colours, spacing and type of the whole window, from one set of tokens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

ASSETS = Path(__file__).with_name("assets")

# The spacing scale, in pixels.
TIGHT, GAP, PAD, WIDE = 4, 8, 12, 24
TEXT_SIZE, SMALL_SIZE = 13, 12


@dataclass(frozen=True)
class Theme:
    """The named colours of the light or the dark theme."""

    name: str
    window: str
    surface: str
    raised: str
    border: str
    grid: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_fill: str
    accent_wash: str
    warning: str
    warning_wash: str
    danger: str
    danger_wash: str
    # Distinguishable with any common colour blindness, and paired with marker shapes.
    hues: tuple[str, ...]
    # From low to high.
    ramp: tuple[str, ...]


LIGHT = Theme(
    name="light",
    window="#f2f4f7",
    surface="#ffffff",
    raised="#f7f8fa",
    border="#d9dde4",
    grid="#eceef2",
    text="#1b2230",
    muted="#5b6575",
    faint="#bcc3cd",
    accent="#3356cf",
    accent_fill="#3a5fd9",
    accent_wash="#e3eafc",
    warning="#8a5a00",
    warning_wash="#fdf1d6",
    danger="#b3261e",
    danger_wash="#fce8e6",
    hues=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#d55e00",
        "#56b4e9",
        "#5e3c99",
        "#a6a239",
        "#882255",
        "#4d4d4d",
    ),
    ramp=("#440f6b", "#3b528b", "#21918c", "#5ec962", "#e8cf1c"),
)
DARK = Theme(
    name="dark",
    window="#14171c",
    surface="#1d2128",
    raised="#252a33",
    border="#353c48",
    grid="#282d36",
    text="#e6e9ef",
    muted="#9da7b6",
    faint="#525b69",
    accent="#8faaff",
    accent_fill="#4a6fe6",
    accent_wash="#2a3556",
    warning="#f0c05a",
    warning_wash="#3b3220",
    danger="#ff9a90",
    danger_wash="#45262a",
    hues=(
        "#3d9be0",
        "#f0b030",
        "#2cc197",
        "#e093c0",
        "#f0702a",
        "#9ad8f7",
        "#a487e8",
        "#d8d35a",
        "#d1507f",
        "#c8c8c8",
    ),
    ramp=("#7a45b0", "#4a72bd", "#26a69d", "#6fd36c", "#fde725"),
)
THEMES = {"light": LIGHT, "dark": DARK}

# For a projector: plots, with their lines and markers, are magnified most, and ordinary text least.
PLOT_MAGNIFICATION, NUMBER_MAGNIFICATION, TEXT_MAGNIFICATION = 1.5, 1.3, 1.16

_current, _presenting = LIGHT, False


def presenting() -> bool:
    return _presenting


def enlarged(size: int) -> int:
    """Return the size to use now for numbers and formulas, which an audience must be able to read."""
    return round(size * NUMBER_MAGNIFICATION) if _presenting else size


def set_presenting(wanted: bool) -> None:
    global _presenting
    _presenting = wanted
    apply_theme(_current.name)


def theme() -> Theme:
    """Return the theme in use. Whatever paints asks each time, so that it follows a switch."""
    return _current


@contextmanager
def painting_as(tokens: Theme) -> Iterator[None]:
    """Have theme() return other tokens for a moment, without restyling the window."""
    global _current
    shown, _current = _current, tokens
    try:
        yield
    finally:
        _current = shown


def translucent(token: str, opacity: float) -> QColor:
    result = QColor(token)
    result.setAlphaF(opacity)
    return result


@cache
def _families() -> list[str]:
    ids = [
        QFontDatabase.addApplicationFont(str(path)) for path in sorted((ASSETS / "fonts").glob("*.?t[fc]"))
    ]
    return [*QFontDatabase.applicationFontFamilies(ids[0])[:1], "Noto Sans CJK KR", "Malgun Gothic"]


def fixed_font(size: int) -> QFont:
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    result.setPixelSize(size)
    return result


def font(size: int = TEXT_SIZE, strong: bool = False) -> QFont:
    result = QFont(_families())
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    # Inter would otherwise draw 5x3 as 5×3, and -> as an arrow, in users' text.
    result.setFeature(QFont.Tag("calt"), 0)
    return result


def apply_theme(name: str) -> None:
    global _current
    _current = tokens = THEMES[name]
    roles = QPalette.ColorRole
    palette = QPalette(QColor(tokens.raised), QColor(tokens.window))
    for token, owners in [
        (tokens.text, [roles.Text, roles.WindowText, roles.ButtonText, roles.HighlightedText]),
        (tokens.surface, [roles.Base]),
        (tokens.raised, [roles.AlternateBase]),
        (tokens.muted, [roles.PlaceholderText]),
        (tokens.accent_wash, [roles.Highlight]),
        (tokens.accent, [roles.Link, roles.Accent]),
    ]:
        for role in owners:
            palette.setColor(role, QColor(token))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(tokens.faint))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
    scale = TEXT_MAGNIFICATION if _presenting else 1
    sizes = {name: f"{round(size * scale)}px" for name, size in (("small_size", 11), ("title_size", 15))}
    application.setFont(font(round(TEXT_SIZE * scale)))
    application.setPalette(palette)
    sheet = Template((ASSETS / "style.qss").read_text())
    application.setStyleSheet(sheet.substitute(asdict(tokens), **sizes, icons=(ASSETS / "icons").as_posix()))
