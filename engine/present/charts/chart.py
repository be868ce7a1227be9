"""The base of every chart description."""

from dataclasses import KW_ONLY, dataclass

from engine.core.text import Text, fixed, number


@dataclass(frozen=True, eq=False)
class Chart:
    """What a plot shows, as plain values. The window and the report draw it with the same plot.

    A bare Chart holds the place of one that is still being computed.
    """

    _: KW_ONLY
    title: Text | str = ""
    # How to read it.
    tip: Text | str = ""
    # A sentence for the caption of its figure.
    note: str = ""


def format_among(value: float, span: float) -> str:
    """Format one of several values that spread over `span`, with aligned decimals where those suit."""
    if value != value:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return fixed(value) if 0.2 < span < 100 else number(value, 3 if span > 1 else 2)
