"""What is written after the numbers of a column: a unit as in "170 cm", a multiple as in "12k", a remark."""

import re
from collections.abc import Collection, Iterable
from statistics import median

from engine.io.cells import is_missing, to_number

_SYMBOL = (
    r"[kcdmnµμu]?(?:[mglLs]|mol|Hz)|[kmM]?[WVJN]|[hkM]?Pa|pp[mbt]|min|sec|hr?s?|years|yrs?|days|units?|mmHg"
    r"|bpm|k?cal|m?bar|lbs?|ft|in|deg\w*|°[CF]?|℃|세|점|명|개"
)
UNIT = re.compile(rf"[(\[].*[)\]]|[%‰°$€£].*|.{{1,6}}/.{{1,6}}|.*[²³]|-+|\w+-[123]|USD|EUR|n/a|{_SYMBOL}")
_POWERS = {"k": 3, "K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9, "T": 12, "천": 3, "만": 4, "억": 8, "조": 12}
# These stand for a unit where the cells end in several ways.
MULTIPLES, REMARKS = "×", "…"
# Multiples that are units too.
DOUBTFUL = frozenset("KMBT")
_CURRENCY = "$€£₩"
_AMOUNT = re.compile(
    rf"(?P<number>[-−]?[{_CURRENCY}]?[0-9][0-9.,]*)"
    rf"(?: ?(?P<unit>(?:{_SYMBOL}|[mµμunp]M)[²³23]?(?:/\w{{1,3}})?|{'|'.join(_POWERS)})| ?(?P<spread>±).+"
    # Eurostat's flags, and the ends of a questionnaire's scale: "261 p", "5 - Always".
    rf"| (?P<flag>[bdepu]{{1,3}})|(?: ?[=:] ?| [-–] | \()[^\W\d]\D+)"
)
_CODE = re.compile(r"\d+[KMBT]")
_TOP_OF_SCALE = 10
# Metres and centimetres are 100 times apart; two parts of one column seldom differ by this much.
_SCALES_APART = 20


def unit_of(cell: str) -> str | None:
    """Return what follows the number in "170 cm"; for "12.3 ± 0.2" that is just "±"."""
    found = _AMOUNT.fullmatch(cell.strip())
    return found and _unit(found)


def _unit(amount: re.Match[str]) -> str:
    return amount["unit"] or amount["spread"] or REMARKS


def shared_unit(cells: Collection[str]) -> str | None:
    """Return a column's one unit. A few doses, such as 10 mg and 20 mg, name groups instead."""
    present = [cell for cell in cells if not is_missing(cell)]
    written = [cell for cell in present if to_number(cell) is None]
    if not written or (len(written) == len(present) and len(set(present)) <= min(len(present) / 2, 6)):
        return None
    if not all(map(unit_of, written)):
        return None
    units = {unit_of(cell) or "" for cell in written}
    plain = [number for cell in present if (number := to_number(cell)) is not None]
    if units <= _POWERS.keys():
        return _multiples_or_unit(written, units, plain)
    if units == {REMARKS}:
        return REMARKS if _are_remarks(written, plain) else None
    unit = units.pop()
    # 1.2m beside 850000 is no length, and 1.7 beside 170 cm is not in centimetres.
    marked = [to_number(without_unit(cell, unit)) or 0 for cell in written]
    return None if units or not on_one_scale(marked, plain) else unit


def on_one_scale(some: Iterable[float], others: Iterable[float], factor: float = _SCALES_APART) -> bool:
    """Tell whether the typical sizes of two sets of numbers, zeros apart, are within a factor."""
    sizes = [[abs(value) for value in values if value] for values in (some, others)]
    return not all(sizes) or max(map(median, sizes)) <= factor * min(map(median, sizes))


def changes_meaning(unit: str) -> bool:
    """Tell whether it is a guess that cells with this ending are amounts, and not names."""
    return unit in (MULTIPLES, REMARKS, *DOUBTFUL)


def _multiples_or_unit(written: list[str], units: set[str], plain: list[float]) -> str | None:
    """M is also molar and K kelvin. One such letter throughout is set aside, which suits both meanings."""
    # 12K and 3B may be seats or tubes; among amounts there is a 1.2K somewhere.
    if all(_CODE.fullmatch(cell.strip()) for cell in written):
        return None
    if len(units) > 1 or units.isdisjoint(DOUBTFUL) or written[0].strip("-− ")[0] in _CURRENCY:
        return MULTIPLES
    (unit,) = units
    if not any(plain):
        return unit
    # 950 stands beside 1.2K, but 280 beside 273.5K, and 170 beside 1.7M.
    least = min(abs(to_number(without_unit(cell, MULTIPLES)) or 0) for cell in written)
    return MULTIPLES if median(map(abs, plain)) > least * 10 ** (_POWERS[unit] - 2) else None


def _are_remarks(written: list[str], plain: list[float]) -> bool:
    """Where every cell has one, as in "1 = North", the numbers are only codes."""
    amounts = [found for cell in written if (found := _AMOUNT.fullmatch(cell.strip()))]
    if all(found["flag"] for found in amounts):
        # "3 d" is also three days.
        return bool(plain) and any(found["flag"] != "d" for found in amounts)
    # A point of a scale always has the same words.
    points = {to_number(found["number"]) or 0 for found in amounts}
    is_scale = len(points) == len({found[0] for found in amounts}) and points.isdisjoint(plain)
    return bool(plain) and is_scale and max(*points, *plain) <= _TOP_OF_SCALE


def without_unit(cell: str, unit: str) -> str:
    """A cell in another unit is left as it is, to be reported as a stray word."""
    found = _AMOUNT.fullmatch(cell.strip())
    is_ours = found and (found["unit"] in _POWERS if unit == MULTIPLES else _unit(found) == unit)
    return found["number"] if found and is_ours else cell


def multiplied(value: float, cell: object) -> float:
    """Give the number of a cell such as 5.3M its size. Rounding keeps 4.1M from being 4099999.9999999995."""
    power = _POWERS.get(unit_of(cell) or "") if isinstance(cell, str) else None
    return float(f"{value * 10**power:.15g}") if power else value
