"""Text that users read: translated through gettext, at once or when it is shown."""

import gettext
import locale
import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

# Each under its own name, so that its speakers can find it from any other.
LANGUAGES = {"en": "English", "ko": "한국어"}
CATALOGUES = Path(__file__).parents[1] / "locale"

_language, _catalogue = "en", gettext.NullTranslations()


def language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language, _catalogue
    _language, _catalogue = code, gettext.translation("eigenlab", CATALOGUES, [code], fallback=True)


def system_language() -> str:
    """gettext's variables come first. Windows has none, and calls the locale "Korean_Korea"."""
    names = [
        *map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")),
        locale.setlocale(locale.LC_CTYPE),
    ]
    code = next(filter(None, names))[:2].lower()
    return code if code in LANGUAGES else "en"


def tr(template: str, /, **values: object) -> str:
    """Translate now. Users' own text goes in `values`, never in the template."""
    return _catalogue.gettext(template).format(**values)


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """Translate now, in the form that suits the count, which templates know as {n}."""
    return _catalogue.ngettext(one, many, int(n)).format(n=n, **values)


def as_labelled(label: str) -> str:
    """Return what the interface calls one of its controls in the user's language, for a lesson to quote."""
    return _catalogue.gettext(label)


def localised(texts: str | Mapping[str, str]) -> str:
    """Pick the user's language from texts by language code, or else the first."""
    return texts if isinstance(texts, str) else texts.get(_language) or next(iter(texts.values()))


class Text:
    """A message that is translated each time it is shown, so that results outlive a change of language."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template, self.values = template, values

    def __str__(self) -> str:
        return tr(self.template, **self.values)

    def __repr__(self) -> str:
        return f"Text({str(self)!r})"


class Plural(Text):
    """A Text whose form depends on a count."""

    def __init__(self, one: str, many: str, n: int, /, **values: object) -> None:
        super().__init__(one, **values)
        self.many, self.n = many, n

    def __str__(self) -> str:
        return trn(self.template, self.many, self.n, **self.values)


def shorten(text: str, limit: int = 40) -> str:
    """Return users' text on one line, cut to `limit` characters."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def listing(items: Sequence[object], limit: int = 4) -> Text:
    """Name the first few items and count the rest."""
    shown = ", ".join(shorten(str(item)) for item in items[:limit])
    if len(items) <= limit:
        return Text("{items}", items=shown)
    return Text("{items} and {rest:,} more", items=shown, rest=len(items) - limit)


def fixed(value: float, places: int = 2) -> str:
    """Write so many decimals, with a true minus sign, which a value that rounds to zero goes without."""
    return f"{value:z.{places}f}".replace("-", "−")


def number(value: float, digits: int = 4) -> str:
    """Round for display, keeping every digit before the point and writing a true minus sign."""
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def matching(names: Sequence[str], pattern: str) -> list[int]:
    """Return the positions of the names that, in any letter case, contain the pattern or fit a part of it.

    Commas separate the parts. Each is a piece of a name, a whole name with * and ?, or a run: first..last.
    """
    pattern, names = pattern.casefold(), [name.casefold() for name in names]
    found = {at for at, name in enumerate(names) if pattern in name}
    for part in () if found else filter(None, map(str.strip, pattern.split(","))):
        if len(ends := [end.strip() for end in part.split("..")]) == 2 and set(ends) <= set(names):
            first, last = sorted(map(names.index, ends))
            found.update(range(first, last + 1))
        else:
            # Brackets are common in names, as round units, so they stand for themselves.
            glob = (part if {"*", "?"} & set(part) else f"*{part}*").replace("[", "[[]")
            found.update(at for at, name in enumerate(names) if fnmatchcase(name, glob))
    return sorted(found)
