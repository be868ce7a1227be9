"""Delimited text as a source: decoding it, and cutting it into lines, sections and pieces."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice, zip_longest

import chardet

from engine.core.arrays import THREADS, in_pipeline
from engine.core.notices import InputError, Notice, Remedy
from engine.core.progress import Progress
from engine.core.text import Text, shorten
from engine.io.cells import to_number
from engine.io.limits import COPIES_OF_TEXT, MAX_LINE_BYTES, check_line, check_memory
from engine.io.options import SPACES, ReadOptions
from engine.io.source import CHUNK, COMMENT, Head, Layout, RawFile, RawRow, RowSource, SourceSection
from engine.io.text.pieces import TextPiece, comments_notice, short_rows_notice, wrong_encoding
from engine.io.text.records import (
    as_csv,
    guess_separator,
    is_prose,
    records,
    titles_among,
    with_quotes_doubled,
)

ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le"]
# Big5 is left to be chosen: it would take Besançon for Chinese.
ENCODINGS += ["cp949", "cp932", "gb18030", "cp1250", "cp1251", "cp1252"]
# chardet gives some dozen words more confidence than this, and one or two less.
_SURE = 0.2
# chardet counts pairs of bytes. A word of fewer bytes has so few that the space after it must make one more.
_SHORT_WORD = 8
# A lone byte that stands for one of € ‰ ° ± ² µ ×, or for the ³ of m³, the £ of £m, or the unit Å.
_SYMBOL = re.compile(
    rb"(?<![\x80-\xff])"
    rb"(?:[\x80\x89\xb0-\xb2\xb5\xd7]|(?<=m)\xb3(?![a-z])|\xa3(?![a-z]{2})|(?<!\w)\xc5(?!\w))"
    rb"(?![\x80-\xff])"
)
# pandas spends some time on each column of each piece, so wide tables get larger pieces.
PIECE_BYTES, PIECE_BYTES_PER_COLUMN = 3 << 20, 6000
# How far a piece is extended to close a quoted cell. A mark that stays open longer stands for inches.
_LONGEST_QUOTATION = 1 << 20
_LINE_OF_WORDS = re.compile(rb'\n([^\d\n"#]++)(?=\n)')
# A footer and a second table are sought this near the end, so that a long file costs no more.
TAIL_BYTES, SEARCHED_BYTES, _LONGEST_GAP, _MOST_GAPS = 1 << 14, 1 << 18, 1 << 14, 40
_SECTION_START = re.compile(
    rb'\n(?:(?:[,;\t| "\r]*+\n)++(?=[,;\t| "]*+[^-+.\d])'
    # With no blank line: a line in which no cell starts with a digit.
    rb'|(?=[,;\t| "]*+[^-+.#\d\r\n])(?![^\n]*?[,;\t|]["$ ]*+[-+]?\.?\d|[^,;\t|\n]* [-+]?\d\S* +[-+]?\d))'
)
_SEPARATOR_HINT = re.compile(r'"?sep=((?=[\0-\x7f])[^\w"])"?\W*', re.IGNORECASE)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""", re.IGNORECASE)


@dataclass(frozen=True)
class TextSource(RawFile, RowSource):
    """UTF-8 text with line feeds. A file that is so already stays on disk, and is read a piece at a time."""

    def lines(self) -> Iterator[bytes]:
        with self.open() as stream:
            while line := stream.readline(MAX_LINE_BYTES + 1):
                check_line(len(line))
                yield line

    def count_lines(self, start: int, end: int) -> int:
        return sum(chunk.count(b"\n") for chunk in self.chunks(start, end))

    def head(self, options: ReadOptions) -> Head:
        start = self.first_bytes[:4096]
        if len(_CONTROL.findall(start)) > 1 + len(start) // 50:
            raise _not_text()
        raw = self.head_lines(options.header_line or 0)
        try:
            lines = [line.decode().lstrip("\ufeff").replace("\r", "").replace("\0", "") for line in raw]
        except UnicodeError:
            raise wrong_encoding("UTF-8") from None
        lines, positions = _with_arff_header(lines), [0, *accumulate(map(len, raw))]
        if hint := _SEPARATOR_HINT.fullmatch(lines[0].rstrip("\n")) if lines else None:
            lines[0] = "\n"
        separator = self.separator or options.separator or (hint and hint[1]) or guess_separator(lines)
        rows = list(records(lines, separator))
        for place in titles_among(lines) if separator == SPACES else ():
            rows[place] = RawRow([lines[place].strip()], place, place + 1)
        if positions[-1] != self.size and len(rows) > 2:
            rows.pop()  # the head may end inside a quoted cell
        return Head(rows, separator, lines, positions)

    def tail(self, separator: str, start: int, end: int) -> Iterator[tuple[int, RawRow]]:
        lines = b"".join(self.chunks(max(start, end - TAIL_BYTES), end)).splitlines(keepends=True)
        # The first line is either data or a part of a line.
        for line in reversed(lines[1:]):
            end, text = end - len(line), line.decode(errors="replace").strip("\r\n\x1a")
            if text.count('"') % 2:
                return  # it ends a cell of several lines
            yield end, next(records([text], separator), RawRow([], 0, 0))

    def sections(self, separator: str, start: int, search_to: int) -> Iterator[SourceSection]:
        start = start if search_to else max(start, self.size - SEARCHED_BYTES)
        for offset in range(start, search_to or self.size, SEARCHED_BYTES):
            text = b"".join(self.chunks(offset, offset + 2 * SEARCHED_BYTES))
            if offset + len(text) < self.size:
                text = text[: text.rfind(b"\n") + 1]
            for gap in islice(_SECTION_START.finditer(text, 0, SEARCHED_BYTES + _LONGEST_GAP), _MOST_GAPS):
                # An odd quotation mark below means that the blank line is inside a cell.
                if gap.start() < SEARCHED_BYTES and not text.count(b'"', gap.end()) % 2:
                    lines = io.TextIOWrapper(io.BytesIO(text[gap.end() :]), "utf-8", errors="replace")
                    rows = records(lines, separator)
                    yield SourceSection(
                        offset + gap.start() + 1, offset + gap.end(), offset + len(text), rows
                    )

    def pieces(self, layout: Layout, size: int | None = None) -> Iterator[TextPiece]:
        size = size or _even_share(layout)
        with self.open() as stream:
            stream.seek(layout.start)
            while (offset := stream.tell()) < layout.end:
                # Finding the end of the line first saves copying the piece to add the last few bytes.
                stream.seek(min(offset + size, layout.end))
                rest = len(stream.readline(min(layout.end - stream.tell(), MAX_LINE_BYTES + 1)))
                end = min(offset + size, layout.end) + rest
                stream.seek(offset)
                text = stream.read(end - offset)
                if len(text) < end - offset:
                    raise InputError(Text("The file changed while it was being read; open it again."))
                check_line(len(text) - 1 - text.rfind(b"\n", 0, -1))
                if b"\\" in text:
                    text = with_quotes_doubled(text.decode("latin-1"), layout.separator).encode("latin-1")
                if b'"' in text and text.count(b'"') % 2:
                    text += _rest_of_quotation(stream.read(min(_LONGEST_QUOTATION, layout.end - end)))
                    stream.seek(offset + len(text))
                # Fixed-width exports pad with NUL, at which pandas would cut a cell short.
                text = text.replace(b"\0", b"") if b"\0" in text else text
                text = _with_whole_headings(text, layout) if layout.separator == SPACES else text
                text, comments = _without_comments(text, layout)
                yield TextPiece(
                    layout, offset, stream.tell(), comments, text, partial(self.count_lines, 0, offset)
                )

    def transposed(
        self, layout: Layout, above: list[list[str]], skipped: list[int], progress: Progress
    ) -> tuple[RowSource, list[Notice]]:
        separator = "\t" if layout.separator == SPACES else layout.separator
        short_lines, comments, width = list[int](), 0, len(layout.names)

        def as_lines(rows: list[list[str]]) -> list[bytes]:
            # A last row of blanks, cut off again, pads the others and keeps a lone blank from being quoted.
            columns = islice(zip_longest(*rows, [""] * width, fillvalue=""), width)
            return [as_csv([cells], separator)[:-2] for cells in columns] if rows else []

        # Each part holds a stretch of every new line.
        parts = [as_lines(above)]
        for piece, lines in in_pipeline(lambda piece: (piece, piece.plain_columns()), self.pieces(layout)):
            progress((piece.start - layout.start) / (layout.end - layout.start))
            comments += piece.comments
            if lines is None:
                short_lines += piece.check_rows(rows := piece.rows())
                lines = as_lines([row.cells for row in rows if row.filled])
            parts.append(lines)
        turned = enumerate(zip(*filter(None, parts), strict=True))
        text = b"\n".join(separator.encode().join(line) for place, line in turned if place not in skipped)
        notices = [short_rows_notice(short_lines)] if short_lines else []
        notices += [comments_notice(comments)] if comments else []
        return replace(self, content=text, separator=separator), notices


def from_text(text: str, encoding: str | None = None) -> TextSource:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return TextSource(text.encode(), encoding=encoding)


def decoded(raw: RawFile, options: ReadOptions) -> TextSource:
    if options.encoding:
        return _as_utf8(raw, options.encoding)
    if (sample := _sample_of_words(raw)) is None:
        return _as_utf8(raw, "ascii")
    found = chardet.detect(sample, include_encodings=ENCODINGS, empty_input_encoding="cp1252")
    if (encoding := found["encoding"]) is None:
        raise _not_text()
    source = _as_utf8(raw, encoding)
    if str(source.encoding).startswith("utf"):
        return source
    what = Text("The text is read as {encoding}", encoding=encoding)
    why = Text("the file does not name its encoding, so choose another if letters look garbled.")
    choose = Remedy(Text("Choose an encoding…"), reading={"encoding": source.encoding}, asks=True)
    return replace(source, notices=(Notice(what, why, choose, routine=found["confidence"] > _SURE),))


def _sample_of_words(raw: RawFile) -> bytes | None:
    """chardet judges by language, which numbers and units would drown out.

    So it is shown the cells with other letters than ASCII's, once each, from the first stretch that has any.
    """
    if b"\0" in raw.first_bytes:
        return raw.first_bytes  # UTF-16 cannot be cut at single bytes
    offset = next((index * CHUNK for index, chunk in enumerate(raw.chunks()) if not chunk.isascii()), None)
    if offset is None:
        return None  # ASCII leaves nothing to judge
    with raw.open() as stream:
        stream.seek(offset)
        cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", stream.read(CHUNK) + stream.readline(CHUNK)))
    words = (cell for cell in cells if not (cell.isascii() or _SYMBOL.sub(b"", cell).isascii()))
    return b"".join(b" " + word + b" " * (len(word) < _SHORT_WORD) for word in words)


def _as_utf8(raw: RawFile, encoding: str) -> TextSource:
    try:
        encoding = codecs.lookup(encoding).name.replace("ascii", "utf-8")
        # Lines are found by their line feeds, which old Macs do not write.
        if encoding == "utf-8" and b"\r" not in raw.first_bytes.replace(b"\r\n", b"").removesuffix(b"\r"):
            return TextSource(raw.content, encoding=encoding)
        check_memory(COPIES_OF_TEXT * raw.size)
        with raw.open() as stream:
            return from_text(stream.read().decode(encoding), encoding)
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    except LookupError:
        raise InputError(Text("There is no encoding called “{name}”.", name=shorten(encoding))) from None


def _not_text() -> InputError:
    return InputError(Text("This is not a table in text form; save it as CSV or as an Excel workbook."))


def _with_arff_header(lines: list[str]) -> list[str]:
    """Weka's ARFF names each column on a line of its own. Put the names where it says that the data start."""
    end = next((place for place, line in enumerate(lines) if line.rstrip().casefold() == "@data"), 0)
    names = ["".join(found.groups("")) for line in lines[:end] if (found := _ATTRIBUTE.match(line))]
    return [*["\n"] * end, as_csv([names]).decode(), *lines[end + 1 :]] if names else lines


def _even_share(layout: Layout) -> int:
    """Return a size of piece that gives each thread as many, so that none is left to finish alone."""
    most, total = max(PIECE_BYTES, PIECE_BYTES_PER_COLUMN * len(layout.names)), layout.end - layout.start
    return most if total <= most else math.ceil(total / (THREADS * math.ceil(total / most / THREADS)))


def _with_whole_headings(text: bytes, layout: Layout) -> bytes:
    """Quote a line such as "Treated group", so that its spaces do not cut it into cells."""

    def quoted(line: re.Match[bytes]) -> bytes:
        is_one_cell = is_prose(line[1].decode(errors="replace").split(), len(layout.names))
        return b'\n"' + line[1].strip() + b'"' if is_one_cell else line[0]

    # Where cells are quoted, one may run over several lines.
    if b'"' in text:
        return text
    # Where rows start with two words, "Ann red" is a short row.
    has_one_label = any(to_number(row[1]) is not None for row in layout.sample[:9] if len(row) > 1)
    return _LINE_OF_WORDS.sub(quoted, b"\n" + text)[1:] if has_one_label else text


def _without_comments(text: bytes, layout: Layout) -> tuple[bytes, int]:
    """A line with as many cells as a row is a row ("# of legs,4"), and a quoted cell may hold anything."""
    if b"#" not in text or b"# " not in text:
        return text, 0
    separator, kept, start = layout.separator.encode(), [], 0
    for found in COMMENT.finditer(text):
        is_short = layout.separator == SPACES or found[0].count(separator) < len(layout.names) - 1
        if is_short and not text.count(b'"', start, found.start()) % 2:
            kept.append(text[start : found.start()])
            start = found.end()
    return b"".join([*kept, text[start:]]), len(kept)


def _rest_of_quotation(following: bytes) -> bytes:
    """A line break inside quotation marks does not end a row: return the lines up to the one that does."""
    length = quotes = 0
    for line in io.BytesIO(following):
        length, quotes = length + len(line), quotes + line.count(b'"')
        if quotes % 2 and (line.endswith(b"\n") or len(following) < _LONGEST_QUOTATION):
            return following[:length]
    return b""
