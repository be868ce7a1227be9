"""A report as plain values, and as HTML that a browser and Qt's text engine both lay out well."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from engine.core.text import language, tr
from engine.present.charts.chart import Chart
from engine.present.result_table import ResultTable

PICTURE_WIDTH = 170  # millimetres


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of a report. A quiet one is small and grey."""

    text: object
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    """A bulleted list."""

    items: Sequence[object]


@dataclass(frozen=True, eq=False)
class Picture:
    """A chart with its caption."""

    chart: Chart
    caption: str
    # In millimetres. Two of these fit on a page, with their captions.
    height: int = 100


Block = Paragraph | Bullets | ResultTable | Picture


@dataclass(frozen=True)
class Section:
    """A heading and the blocks under it."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A whole report."""

    title: str
    subtitle: str
    sections: Sequence[Section]

    @property
    def pictures(self) -> list[Picture]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Picture)]


_STYLE = """
body { color: #1b2230; background: white; }
h1 { font-size: 24px; font-weight: 600; margin: 0 0 4px; }
h2 { font-size: 17px; font-weight: 600; color: #3356cf; margin: 24px 0 8px; }
p, ul { margin-top: 0; margin-bottom: 10px; }
li { margin-bottom: 3px; }
table { border-collapse: collapse; margin-top: 10px; margin-bottom: 10px; }
th, td { padding: 3px 10px; border-bottom: 1px solid #e4e7ec; }
th { font-weight: 600; background: #f2f4f7; }
.quiet { color: #5b6575; font-size: 12px; }
"""
_PAGED_STYLE = "p.text { line-height: 130%; }"
# Qt's text engine would misread these.
_BROWSER_STYLE = """
body { font: 14px/1.55 Inter, system-ui, "Noto Sans CJK KR", "Malgun Gothic", sans-serif;
       max-width: 800px; margin: 40px auto; padding: 0 20px;
       overflow-wrap: break-word; word-break: keep-all; }
td { font-variant-numeric: tabular-nums; }
img { width: 100%; height: auto; margin-top: 12px; }
@media print { h2, p:has(img) { break-after: avoid; } }
"""


def as_html(document: Document, images: Sequence[str], paged: bool = False) -> str:
    """`images` are the addresses of its pictures. Every word is escaped here, and nowhere else."""
    numbered = enumerate(images, 1)
    body = [f"<h1>{_text(document.title)}</h1>", f'<p class="quiet">{_text(document.subtitle)}</p>']
    for section in document.sections:
        body += [f"<h2>{_text(section.title)}</h2>", *(_html(block, numbered) for block in section.blocks)]
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>{_text(document.title)}</title>",
        f"<style>{_STYLE}{_PAGED_STYLE if paged else _BROWSER_STYLE}</style>",
    ]
    page = ["<!DOCTYPE html>", f'<html lang="{language()}">', "<head>", *head, "</head>", "<body>", *body]
    return "\n".join([*page, "</body>", "</html>", ""])


def _text(value: object) -> str:
    return escape("".join(c if c.isprintable() else " " for c in str(value)))


def _html(block: Block, images: Iterator[tuple[int, str]]) -> str:
    match block:
        case Paragraph(text, quiet):
            return f'<p class="{"quiet" if quiet else "text"}">{_text(text)}</p>'
        case Bullets(items):
            return "<ul>" + "".join(f"<li>{_text(item)}</li>" for item in items) + "</ul>"
        case ResultTable():
            columns = range(block.width)
            rows = [_row(block, "td", [block.cell(row, j)[0] for j in columns]) for row in range(len(block))]
            return "\n".join(
                ["<table>", f"<thead>{_row(block, 'th', block.titles)}</thead>", *rows, "</table>"]
            )
        case Picture(_, caption):
            count, address = next(images)
            width = round(PICTURE_WIDTH * 96 / 25.4)
            title = _text(tr("Figure {n}. {caption}", n=count, caption=caption))
            image = f'<img src="{escape(address)}" width="{width}" alt="{title}">'
            return f'<p align="center">{image}</p>\n<p class="quiet">{title}</p>'


def _row(table: ResultTable, tag: str, cells: Sequence[str]) -> str:
    sides = ("right" if table.is_numeric(column) else "left" for column in range(table.width))
    tagged = (f'<{tag} align="{side}">{_text(cell)}</{tag}>' for side, cell in zip(sides, cells, strict=True))
    return f"<tr>{''.join(tagged)}</tr>"
