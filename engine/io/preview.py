"""The beginning of a file beside what the reader makes of it, for choosing the import options."""

from dataclasses import dataclass

from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.io.options import ReadOptions
from engine.io.origin import Origin
from engine.io.reader import PREVIEW_BYTES, Reading, read_source, source_of
from engine.io.text.source import Source
from engine.stats.prepare.variables import choose_variables

SHOWN_LINES, SHOWN_CHARACTERS = 200, 400


@dataclass(frozen=True)
class Preview:
    asked: ReadOptions
    # None if the file could not even be opened.
    source: Source | None
    lines: list[str]
    outcome: Reading | InputError
    notices: list[Notice]


def preview(origin: Origin, earlier: Preview | None = None, progress: Progress = unwatched) -> Preview:
    """Unpacking or decoding is slow, so the text of an earlier preview is used where it still holds."""
    options = origin.options
    is_same = earlier and (earlier.asked.encoding, earlier.asked.sheet) == (options.encoding, options.sheet)
    source, lines = (earlier.source, earlier.lines) if earlier and is_same else (None, [])
    try:
        if source is None:
            source = source_of(origin.path or origin.pasted, options)
            lines = _first_lines(source)
        reading = read_source(source, origin.name, options, progress, preview=True)
    except InputError as error:
        return Preview(options, source, lines, error.with_traceback(None), [])
    notices = list(reading.table.notices)
    try:
        notices += choose_variables(reading.table, Recipe())[1]
    except InputError as error:
        notices.insert(0, Notice(Text("No PCA"), error.message))
    return Preview(options, source, lines, reading, sorted(notices, key=lambda notice: notice.routine))


def _first_lines(source: Source) -> list[str]:
    lines = b"".join(source.chunks(0, PREVIEW_BYTES)).split(b"\n", SHOWN_LINES)[:SHOWN_LINES]
    texts = [line[:SHOWN_CHARACTERS].decode("utf-8-sig", "replace").rstrip("\r") for line in lines]
    return texts if texts[-1] else texts[:-1]
