"""What one cell means: a number however it is spelled, a missing value, a date, or a word."""

import re

_NOT_AVAILABLE = (
    "na n/a n.a. n.a n.d. n.d n/d nd nan -nan +nan nat null none nil missing <na> (null) \\n 결측 없음"
)
_PLACEHOLDERS = "? ?? ??? . .. ... … : - -- --- – — − * _ (x) (na) -1.#ind 1.#qnan"
_SPREADSHEET_ERRORS = "#n/a #na #div/0! #value! #ref! #name? #num! #null! #nv #wert! #zahl! #valeur! #¡div/0!"
# Eurostat adds the reason: confidential, unreliable, not applicable.
_WITHHELD = (": c", ": u", ": z")
MISSING_WORDS = frozenset(
    ["", *_WITHHELD, *f"{_NOT_AVAILABLE} {_PLACEHOLDERS} {_SPREADSHEET_ERRORS}".split()]
)

# CP949 has no won sign: Korean Excel saves it as a backslash.
_CURRENCY = r"(?:[A-Z]{0,2}\$|[\\€£¥₩￦￥₹₽₺₪₫฿₱¢원円元]|USD|EUR|GBP|CHF|KRW|JPY|CNY|INR|CAD|AUD|kr\.?|zł|Kč)"
_GROUPING = " '’\u00a0\u202f\u2009"
_SPELLED = re.compile(
    rf"'?(?:{_CURRENCY}\s*(?=\())?(?P<open>\()?(?P<sign>[-+−–])?\s*(?:{_CURRENCY}\s*(?P<late_sign>[-−–])?)?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{_GROUPING}]*[0-9.])?)(?P<exponent>[eED][-+−]?[0-9]+)?"
    rf"(?P<last_sign>-)?\s*(?:[%‰]|{_CURRENCY})?(?(open)\))[*†‡]{{0,3}}"
)
# Fortran writes 4.0D5 or 4D+05, and a ledger 2.50-; but 4D5 is a clone, and 2- a grade or an open range.
_LOOKS_SPELLED = re.compile(r"[0-9]+D[0-9]+|[0-9]+\.?-")
_SYMBOL = re.compile(rf"[%‰]|{_CURRENCY}")
_SAME_SYMBOL = {
    other: usual
    for usual, *others in map(
        str.split, ["$ US$ USD", "€ EUR", "£ GBP", "¥ ￥ 円 元 JPY CNY", "₩ ￦ 원 KRW \\", "₹ INR", "kr kr."]
    )
    for other in others
}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
_INVISIBLE = "\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff"
_DECORATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (f"[{_INVISIBLE}]", ""),
        # Excel's way of keeping text as it is; ="007" is a code.
        (r'^="(?!0\d)(.*)"$', r"\1"),
        # A footnote, and the flags of Eurostat and the Met Office for provisional and estimated figures.
        (r"(?<=[\d%]) ?(?:\[(?:note )?\w{1,3}\])+$", ""),
        (r"(\d\.\d+)(?: [bepu]{1,3}|#(?: +Provisional)?)$", r"\1"),
        (r"(?<=\d) ?[×x*] ?10(?:\^|(?=[⁰¹²³⁴-⁻]))", "e"),
        # A bank's credits and debits.
        (r"^(\S+\.\d\d) ?C[Rr]$", r"\1"),
        (r"^(\S+\.\d\d) ?D[Rr]$", r"-\1"),
        # Excel's accounting format shows a zero this way.
        (rf"^(?:{_CURRENCY}\s*-|-\s*{_CURRENCY})$", "0"),
    )
]
_MAY_BE_DECORATED = re.compile(rf'[{_INVISIBLE}"\]^#⁰¹²³⁴-⁻]|\d [bepu]|\d ?[CD][Rr]|-\s*$|^\s*-\D')
_LONGEST_NUMBER = 400
_DIGITS = re.compile(r"\d+")
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_INFINITE = re.compile(r"[-+−]?(?:inf|infinity|∞)", re.IGNORECASE)
# 1,234 and 1.234 are a thousand and more, or one and a bit, depending on who wrote them.
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+"
        rf"{lakhs})(?:[{mark}][0-9]*)?"
    )
    for mark, other, lakhs in ((".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}
_TO_PLAIN = {mark: str.maketrans(mark, ".", other + _GROUPING) for mark, other in (".,", ",.")}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zé]*\.?"
_TIME = r"(?:[ap]m |오[전후] )?\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}[-/.] ?\d{{1,2}}[-/.] ?\d{{1,4}}\.?|\d{{4}}[-/]\d\d|\d\d/\d{{4}}"
    rf"|\d{{4}}[- ]?[qwm]\d\d?|q[1-4][- ]\d{{4}}|\d{{8}}t\d{{4,6}}z?"
    rf"|\d{{4}}년 ?\d+월(?: ?\d+일)?"
    rf"|(?:[a-z]+,? )?(?:\d{{1,2}}[-. ]*{_MONTH}[-, ]*\d{{0,4}}|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?))"
    rf"(?:[t, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_WORDS


def unguarded(text: str) -> str:
    """Take off what keeps a spreadsheet from running text as a formula, or from dropping its zeros."""
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:
        return text[2:-1]
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) and not text.endswith("'") else text


def pattern_of(label: str) -> str:
    """Return what labels such as S1 and S24 have in common."""
    return _DIGITS.sub("0", label)


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.fullmatch(cell.strip()) is not None and to_number(cell) is None


def to_number(cell: str, decimal: str = ".") -> float | None:
    """Read a cell as a number, or return None. `decimal` settles only cells that read either way."""
    cell = cell.strip()
    if not 0 < len(cell) <= _LONGEST_NUMBER:
        return None
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    if _LOOKS_SPELLED.fullmatch(cell):
        return None
    found = _SPELLED.fullmatch(cell if cell.isascii() else cell.translate(_FULL_WIDTH))
    if found is None:
        if (bare := undecorated(cell)) != cell:
            return to_number(bare, decimal)
        return (float("-inf") if cell[0] in "-−" else float("inf")) if _INFINITE.fullmatch(cell) else None
    for mark in (decimal, other_mark(decimal)):
        if _WITH_DECIMAL[mark].fullmatch(found["digits"]):
            exponent = (found["exponent"] or "e0")[1:].replace("−", "-")
            value = float(f"{found['digits'].translate(_TO_PLAIN[mark])}e{exponent}")
            negative = any(found.group("open", "late_sign", "last_sign")) or found["sign"] not in (None, "+")
            return -value if negative else value
    return None


def undecorated(cell: str) -> str:
    """Take off what stands round a number in a publication, a web page or a spreadsheet's export."""
    if not _MAY_BE_DECORATED.search(cell):
        return cell
    for pattern, replacement in _DECORATIONS:
        cell = pattern.sub(replacement, cell.strip())
    return cell.translate(_SUPERSCRIPTS) if re.search("e[⁰¹²³⁴-⁻]", cell) else cell


def symbol_of(number: str) -> str:
    """Return a number's currency or per cent sign, in its usual spelling, or "" if it has none."""
    found = _SYMBOL.search(number.replace("％", "%"))
    return _SAME_SYMBOL.get(found[0], found[0]) if found else ""


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def mark_needed(cell: str) -> str | None:
    """Return the decimal mark that a number needs, or "?." or "?," if its mark may as well be thousands."""
    if ("." not in cell and "," not in cell) or len(cell) > _LONGEST_NUMBER:
        return None
    if not (found := _SPELLED.fullmatch(undecorated(cell).strip())):
        return None
    digits = found["digits"]
    if _EITHER_WAY.fullmatch(digits):
        return digits[-4] if found["exponent"] else "?" + digits[-4]
    return next((mark for mark in ".," if _WITH_DECIMAL[mark].fullmatch(digits)), None)
