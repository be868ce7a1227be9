"""A control for each guess of the reader."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.core.table import exact_text
from engine.core.text import Text, shorten, tr
from engine.io.cells import to_number
from engine.io.options import NO_HEADER, SEPARATORS, Join, ReadOptions
from engine.io.source import RowSource
from gui.theme import PAD
from gui.widgets.choices import DropDown
from gui.widgets.controls import Spinner, check_box, described, label, styled
from gui.widgets.layouts import column, container, form

ENCODINGS = {
    "utf-8": Text("UTF-8"),
    "utf-16": Text("UTF-16"),
    "utf-16-le": Text("UTF-16, unmarked"),
    "cp949": Text("Korean, CP949"),
    "cp1252": Text("Western, 1252"),
    "cp1250": Text("Central European, 1250"),
    "cp1251": Text("Cyrillic, 1251"),
    "cp1253": Text("Greek, 1253"),
    "cp1254": Text("Turkish, 1254"),
    "cp1255": Text("Hebrew, 1255"),
    "cp1256": Text("Arabic, 1256"),
    "cp1257": Text("Baltic, 1257"),
    "cp874": Text("Thai, 874"),
    "cp932": Text("Japanese, Shift JIS"),
    "gb18030": Text("Chinese, GB18030"),
    "big5": Text("Chinese, Big5"),
    "mac-roman": Text("Mac Roman"),
}
RARE_SEPARATORS = {":": Text("colon"), "~": Text("tilde"), "^": Text("caret"), "&": Text("ampersand")}
DECIMALS = {".": Text("point"), ",": Text("comma")}
LAST_HEADER_LINE = 100_000
# The names of variables stand among the first or the last columns.
LISTED_COLUMNS = 40


class OptionsForm(QWidget):
    """Edits a ReadOptions, which `options` holds."""

    def __init__(self, options: ReadOptions, changed: Callable[[], object]) -> None:
        super().__init__()
        self.options, self._changed, self._joins = options, changed, options.joins
        self.sheet = self._choice("sheet", tr("Sheet"), tr("The sheet of the workbook that holds the table"))
        self.encoding = self._choice("encoding", tr("Encoding"), tr("Change it if letters look garbled"))
        self.separator = self._choice("separator", tr("Separator"), tr("The character between two cells"))
        self.decimal = self._choice(
            "decimal", tr("Decimal mark"), tr("With a decimal comma, 1,234 means 1.234")
        )
        self.header = DropDown[str](
            tr("Header"), tr("Where the names of the columns are"), self._choose_header
        )
        self.line = Spinner(
            tr("Line"),
            tr("The line with the names; those above it are skipped"),
            partial(self._set, "header_line"),
        )
        self.missing = _list_box(
            tr("Missing codes"),
            tr("Words or numbers that mean missing, besides the usual ones"),
            "-99, N.D.",
        )
        self.missing.setText(", ".join(options.missing_codes))
        self.missing.textEdited.connect(self._set_missing_codes)
        self.missing_in = DropDown[str | None](
            tr("Codes apply to"),
            tr("Choose a column to see and set the missing codes that it alone has"),
            lambda name: self.missing.setText(", ".join(self._codes_of(name))),
            {None: tr("Every column")},
        )
        self.real = _list_box(
            tr("Real values"), tr("Numbers that look like codes for missing, but were measured"), "-999"
        )
        self.real.setText(", ".join(map(exact_text, options.real_values)))
        self.real.textEdited.connect(self._set_real_values)
        self.transpose = check_box(
            tr("Samples are in columns"),
            tr("Transpose the table, so that rows of annotations become groups"),
            partial(self._set, "transpose"),
        )
        self.samples = _list_box(
            tr("Samples"),
            tr("The columns that hold samples: names or positions, FIRST:LAST, or * for any text"),
            "4:15, LFQ*",
        )
        self.samples.setText(", ".join(options.samples))
        self.samples.textEdited.connect(
            lambda text: self._set("samples", tuple(filter(None, map(str.strip, text.split(",")))))
        )
        self.names_from = self._choice(
            "names_from", tr("Names from"), tr("The column that names the variables, such as gene symbols")
        )
        self._transposing = container(form(self.samples, self.names_from))
        self.footer = check_box(
            tr("Read notes and totals as rows"),
            tr("Keep notes, headings and totals even if they do not look like data"),
            partial(self._set, "keep_footer"),
        )
        self.spellings = check_box(
            tr("Keep text as written"),
            tr("Keep North and north apart, 12k as text, and the cells under a merged one blank"),
            partial(self._set, "keep_spellings"),
        )
        self.hidden = check_box(
            tr("Read hidden cells too"),
            tr("Include the rows and columns that the sheet hides or filters out"),
            partial(self._set, "keep_hidden"),
        )
        self.hidden.setChecked(options.keep_hidden)
        self.spellings.setChecked(options.keep_spellings)
        self.transpose.setChecked(options.transpose)
        self.footer.setChecked(options.keep_footer)
        self.joins = {join: self._join_box(join) for join in options.joins}
        self._fields = form(
            self.sheet,
            self.encoding,
            self.separator,
            self.decimal,
            self.header,
            self.line,
            self.missing_in,
            self.missing,
            self.real,
        )
        self.setLayout(
            column(
                label(tr("How to read it"), "heading"),
                self._fields,
                column(
                    self.transpose,
                    self._transposing,
                    self.footer,
                    self.spellings,
                    self.hidden,
                    *self.joins.values(),
                ),
                None,
                gap=PAD,
            )
        )
        self.show_guesses(None, None)

    def show_guesses(
        self, source: RowSource | None, guessed: ReadOptions | None, header: Sequence[str] = ()
    ) -> None:
        """Name what the reader chose beside each "Automatic", and hide what this kind of file lacks."""
        options, guessed = self.options, guessed or ReadOptions()
        sheets = {name: shorten(name) for name in source.sheets} if source else {}
        listed = [*header[:LISTED_COLUMNS], *header[-LISTED_COLUMNS:], *filter(None, [options.names_from])]
        columns = {name: shorten(name, 24) for name in listed}
        self._transposing.setVisible(options.transpose)
        self.hidden.setVisible(bool(sheets) or source is None or options.keep_hidden)
        offers: list[tuple[DropDown[str | None], Mapping[str, object], str | None, str | None]] = [
            (self.sheet, sheets, options.sheet, guessed.sheet),
            (self.encoding, ENCODINGS, options.encoding, guessed.encoding),
            (self.separator, SEPARATORS | RARE_SEPARATORS, options.separator, guessed.separator),
            (self.decimal, DECIMALS, options.decimal, guessed.decimal),
            (self.names_from, columns, options.names_from, header[0] if header else None),
        ]
        for box, titles, chosen, guess in offers:
            names: dict[str | None, str] = {key: str(title) for key, title in titles.items()}
            box.offer({None: _automatic(names.get(guess, guess) if chosen is None else None), **names})
            box.show_value(chosen)
        line = guessed.header_line if options.header_line is None else None
        found = None if line is None else tr("line {n}", n=line) if line else tr("none")
        self.header.offer({"auto": _automatic(found), "none": tr("None"), "line": tr("On a chosen line")})
        self.header.show_value(
            "auto" if options.header_line is None else "line" if options.header_line else "none"
        )
        if not self.line.hasFocus():
            self.line.show_value(options.header_line or guessed.header_line or 1, 1, LAST_HEADER_LINE)
        self._fields.setRowVisible(self.line, bool(options.header_line))
        self._fields.setRowVisible(self.sheet, bool(sheets))
        self._fields.setRowVisible(self.separator, source is None or source.separator is None)
        self._fields.setRowVisible(self.encoding, source is None or source.encoding is not None)

    def show_columns(self, names: Sequence[str]) -> None:
        """List the table's columns, first those that have missing codes of their own."""
        chosen, coded = self.missing_in.value, dict(self.options.column_codes)
        titles: dict[str | None, str] = {None: tr("Every column")}
        titles |= {name: f"{shorten(name, 16)} ({', '.join(self._codes_of(name))})" for name in coded}
        titles |= {name: shorten(name, 24) for name in (*names, chosen) if name and name not in coded}
        self.missing_in.offer(titles)
        self.missing_in.show_value(chosen)

    def choose_line(self, line: int) -> None:
        self._set("header_line", line)

    def _choice(self, field: str, name: str, tip: str) -> DropDown[str | None]:
        return DropDown[str | None](name, tip, partial(self._set, field))

    def _join_box(self, join: Join) -> QWidget:
        box = check_box(
            tr("Join {name}", name=shorten(join.path.name, 26)),
            tr("Add this file's details to the rows; the preview leaves them out"),
            lambda ticked: self._set(
                "joins", tuple(j for j in self._joins if self.joins[j].property("checked"))
            ),
        )
        box.setChecked(True)
        return box

    def _choose_header(self, choice: str) -> None:
        self._set("header_line", {"auto": None, "none": NO_HEADER, "line": self.line.value()}[choice])

    def _codes_of(self, name: str | None) -> tuple[str, ...]:
        shared = self.options.missing_codes
        return shared if name is None else self.options.codes_for(name)[len(shared) :]

    def _set_missing_codes(self, text: str) -> None:
        if (name := self.missing_in.value) is None:
            self._set("missing_codes", _items(text))
        else:
            others = (pair for pair in self.options.column_codes if pair[0] != name)
            self._set("column_codes", (*others, *((name, code) for code in _items(text))))

    def _set_real_values(self, text: str) -> None:
        values = [to_number(item) for item in _items(text)]
        styled(self.real, "error" if None in values else "")
        self._set("real_values", tuple(value for value in values if value is not None))

    def _set(self, field: str, value: Any) -> None:
        self.options = self.options.changed(**{field: value})
        self._changed()


def _automatic(guess: str | None) -> str:
    return tr("Automatic") if guess is None else tr("Automatic ({guess})", guess=guess)


def _list_box(name: str, tip: str, example: str) -> QLineEdit:
    return described(QLineEdit(placeholderText=tr("such as {example}", example=example)), name, tip)


def _items(text: str) -> tuple[str, ...]:
    """A comma between digits is part of a number."""
    return tuple(filter(None, map(str.strip, re.split(r";|,(?!\d)|(?<!\d),", text))))
