"""Numbers as the tables show them, and as they stand in the notation of engine/present/formula.py."""

from math import floor, isfinite, log10

from engine.core.text import fixed, number


def rounded(value: float, detail: float | None = None) -> str:
    """Write four decimals, as the other pages do, or as many as suit `detail`: by default, its own size."""
    detail = detail or abs(value)
    if not value or not isfinite(value):
        return number(value)
    if not (detail >= 1e-9 and 1e-5 <= max(abs(value), detail) < 1e13):
        return number(value, 4 + min(max(round(log10(abs(value) / detail)), 0), 11))
    power = floor(log10(detail))
    decimals = 3 - power if power < -1 else max(min(4, 5 - power), 0)
    return fixed(value, decimals)


def figure(text: str, enclosed: bool = False) -> str:
    """Turn a number's text into notation. `enclosed` brackets one that could be misread in a product."""
    digits, _, power = text.partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    if power:
        digits += rf" × 10^{{{int(power.replace('−', '-'))}}}".replace("-", "−")
    return f"({digits})" if enclosed and (power or text.startswith("−")) else digits


def marked(mark: int, text: str, enclosed: bool = False) -> str:
    """As `figure`, in the colour of a mark."""
    return rf"\mark{{{mark}}}{{{figure(text, enclosed)}}}"


def standardised(value: str, origin: float | None, spread: float | None, marks: tuple[int, int]) -> str:
    """Write (value − origin) / spread, without the part that is None."""
    if origin is not None:
        value += f" - {marked(marks[0], rounded(origin, min(spread or 1, abs(origin))), True)}"
    return value if spread is None else rf"\frac{{{value}}}{{{marked(marks[1], rounded(spread))}}}"
