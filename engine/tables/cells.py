"""What one cell means: a number however it is spelled, a missing value, a date, or a word."""

import re
from collections import Counter
from collections.abc import Iterable

MISSING_WORDS = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "n.d.",
        "nd",
        "nan",
        "-nan",
        "null",
        "missing",
        "<na>",
        "\\n",
        "?",
        "??",
        ".",
    }
    | {"..", "...", "…", "-", "--", "---", "–", "—", "−", "#n/a", "#na", "#div/0!", "#value!", "#ref!"}
    | {"#name?", "#num!", "#null!", "#nv", "#wert!"}
)

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₩₹₽₺원円元]|USD|EUR|GBP|CHF|KRW|JPY)"
_GROUPING = " '’\u00a0\u202f\u2009"
_SPELLED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s*{_CURRENCY}?\s*(?P<late_sign>[-−–])?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{_GROUPING}]*[0-9.])?)(?P<exponent>[eED][-+−]?[0-9]+)?"
    rf"\s*(?:%|{_CURRENCY})?(?(open)\))"
)
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_INFINITE = re.compile(r"[-+−]?(?:inf|infinity|∞)", re.IGNORECASE)
# 1,234 and 1.234 are a thousand and more, or one and a bit, depending on who wrote them.
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_TO_PLAIN = {mark: str.maketrans(mark, ".", other + _GROUPING) for mark, other in (".,", ",.")}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zé]*\.?"
_TIME = r"(?:[ap]m |오[전후] )?\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.] ?\d{{1,2}}[-/.] ?\d{{1,4}}\.?|\d{{4}}[-/]\d\d|\d\d/\d{{4}}"
    rf"|\d{{4}}년 ?\d+월(?: ?\d+일)?"
    rf"|(?:[a-z]+,? )?(?:\d{{1,2}}[-. ]*{_MONTH}[-, ]*\d{{0,4}}|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?))"
    rf"(?:[t, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_WORDS


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell.strip()) is not None and to_number(cell) is None


def to_number(cell: str, decimal: str = ".") -> float | None:
    """Read a cell as a number, or return None. `decimal` settles only cells that read either way."""
    cell = cell.strip()
    if not cell:
        return None
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    found = _SPELLED.fullmatch(cell)
    if found is None:
        return (float("-inf") if cell[0] in "-−" else float("inf")) if _INFINITE.fullmatch(cell) else None
    for mark in (decimal, "," if decimal == "." else "."):
        if _WITH_DECIMAL[mark].fullmatch(found["digits"]):
            exponent = (found["exponent"] or "e0")[1:].replace("−", "-")
            value = float(f"{found['digits'].translate(_TO_PLAIN[mark])}e{exponent}")
            negative = found["open"] or found["late_sign"] or found["sign"] not in (None, "+")
            return -value if negative else value
    return None


def decimal_votes(cells: Iterable[str]) -> Counter[str]:
    """Count the cells that need "." or "," for decimals, and as "?." or "?," those that might."""
    votes = Counter[str]()
    for cell in cells:
        if ("." not in cell and "," not in cell) or not (found := _SPELLED.fullmatch(cell.strip())):
            continue
        digits = found["digits"]
        if _EITHER_WAY.fullmatch(digits) and not found["exponent"]:
            votes["?" + digits[-4]] += 1
        elif found["exponent"]:
            votes["," if "," in digits else "."] += 1
        else:
            votes.update([mark for mark in ".," if _WITH_DECIMAL[mark].fullmatch(digits)][:1])
    return votes


def decimal_mark(votes: Counter[str]) -> str | None:
    """Return the mark that most cells need, or None if no cell tells."""
    if votes["."] == votes[","] == 0:
        return None
    return "," if votes[","] > votes["."] else "."
