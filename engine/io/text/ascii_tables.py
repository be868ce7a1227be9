"""Tables that a program printed to be read: in a frame, in Markdown or LaTeX, or as a log of readings."""

import re

_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"[-=+|: ─-╿]*(?:--|==|:-|-:|\|-\||[─━═])[-=+|: ─-╿]*")
_EMPHASIS = re.compile(r"(\*\*|`)([^|*`]+)\1|\\text(?:bf|it)\{([^{}]*)\}")
_LATEX_END = re.compile(r"\s*\\\\\s*(?:\\hline\s*)*$")
# What R's tibbles and Polars print under the names, and pandas under the rows.
_ASIDE = re.compile(
    r"[ |]*(?:(?:<[a-z]{3,4}>|[fiu](?:8|16|32|64)|str|bool|date|cat)(?:[ |]+|$)){2,}"
    r"|\[\d+ rows x \d+ columns\]"
)
_TYPE = re.compile(r"<(?:dbl|int|num)>|\| *[fi](?:32|64)|columns\]")
_SINGLY_QUOTED = re.compile(r"'[^'\"]*'(?:[,;\t] ?'[^'\"]*')+\s*")
_STAMP = re.compile(r"^(\d\d:\d\d:\d\d\.\d+) -> ")
_READING = re.compile(r"([^\W\d][\w.]*) ?[=:] ?([-+]?\d+(?:\.\d+)?|nan)(?:[,;\s]+|$)")


def undrawn(lines: list[str]) -> list[str]:
    """Return the cells with plain separators. What is only drawing becomes a blank line."""
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2:
        return lines
    if all(map(_SINGLY_QUOTED.fullmatch, filled)):
        return [line.replace("'", '"') for line in lines]
    if logged := _from_log(filled):
        return logged
    if _are_most([line for line in filled if " & " in line and _LATEX_END.search(line)], filled):
        rows = (line if "&" in line else "" for line in lines)
        lines = [_plain(_LATEX_END.sub("", re.sub(r"(?<!\\)&", "|", row))).replace("\\", "") for row in rows]
    elif any(map(_is_rule, filled)):
        lines = _unframed(lines)
    return ["" if _TYPE.search(line) and _ASIDE.fullmatch(line) else line for line in lines]


def _are_most(some: list[str], lines: list[str]) -> bool:
    return len(some) > 1 and 3 * len(some) > len(lines)


def _is_rule(line: str) -> bool:
    return len(line) < 2000 and not re.search(r"\w", line) and bool(_RULE.fullmatch(line))


def _plain(line: str) -> str:
    return _EMPHASIS.sub(lambda found: found[2] or found[3], line)


def _unframed(lines: list[str]) -> list[str]:
    bare = ["" if _is_rule(line) or line.startswith("```") else line.translate(_BARS) for line in lines]
    bare = [line.replace("\\|", "¦") for line in bare]
    barred = [line.strip() for line in bare if "|" in line]
    if not _are_most(barred, [line for line in bare if line.strip()]):
        return ["" if "===" in line and _is_rule(line) else line for line in lines]
    # Stata draws a bar only on either side, with the row numbers outside.
    if all(line.count("|") == 2 and line.endswith("|") for line in barred):
        return [line.replace("|", " ") for line in bare]
    if all(line.startswith("|") and line.endswith("|") for line in barred):
        bare = [line.strip()[1:-1] if "|" in line else line for line in bare]
    return list(map(_plain, bare))


def _from_log(lines: list[str]) -> list[str] | None:
    """Take "temp=21.5, hum=40" on every line for a row, and an Arduino's "10:15:01.123 ->" for a cell."""
    stamps = [found[1] for line in lines if (found := _STAMP.match(line))]
    if is_stamped := len(stamps) == len(lines):
        lines = [_STAMP.sub("", line) for line in lines]
    if all(len(line) < 2000 and not _READING.sub("", line).strip() for line in lines):
        readings = [_READING.findall(line) for line in lines]
        if len(names := {tuple(name for name, _ in row) for row in readings}) == 1:
            rows = [list(*names), *([value for _, value in row] for row in readings)]
            stamped = [[stamp, *row] for stamp, row in zip(["time", *stamps], rows, strict=False)]
            return list(map(",".join, stamped if is_stamped else rows))
    if not is_stamped:
        return None
    separator = next((mark for mark in "\t;," if mark in lines[-1]), " ")
    return [stamp + separator + line for stamp, line in zip(stamps, lines, strict=True)]
