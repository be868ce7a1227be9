"""The glossary and the manual, as one searchable list of topics."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec

from engine.core.text import localised, tr

# Beside the packages, in a checkout, a wheel and the bundle alike.
MANUAL = Path(__file__).resolve().parents[3] / "docs"
# The contents begin with these, in the order of the rail. The other pages follow by name.
FIRST_PAGES = (
    "window",
    "reading",
    "prepare",
    "pca",
    "interpreting",
    "time",
    "steps",
    "matrix",
    "methods",
    "lessons",
)


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of the glossary, with its name and meaning by language code."""

    name: dict[str, str]
    meaning: dict[str, str]
    # The keys of related terms, and other words to find it by.
    see: list[str] = []
    also: str = ""


@cache
def glossary() -> dict[str, Term]:
    return msgspec.toml.decode(Path(__file__).with_name("glossary.toml").read_bytes(), type=dict[str, Term])


@dataclass(frozen=True)
class Topic:
    """A glossary term, a page of the manual or a section of one."""

    # The key of a term, the name of a page of the manual, or page.md#section.
    key: str
    title: str
    # The page that it is on, or "Glossary".
    place: str
    # What to show, which for a section is its whole page.
    markdown: str
    # What to search: its names in any language, and its own text.
    names: str
    text: str

    @property
    def is_section(self) -> bool:
        return "#" in self.key

    @cached_property
    def folded(self) -> tuple[str, str]:
        return _folded(self.names), _folded(self.text)


def _folded(text: str) -> str:
    """Case, hyphens and the two ways of spelling normalise, centre and colour make no difference."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("iz", "is").replace("yz", "ys")
    return " ".join(re.findall(r"\w+", text.replace("center", "centre").replace("color", "colour")))


def anchor(heading: str) -> str:
    """Return the fragment by which a Markdown link names this heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _term(key: str, term: Term) -> Topic:
    title, names = localised(term.name), term.name.values()
    parts = [f"# {title}", *(name for name in names if name != title), localised(term.meaning)]
    if term.see:
        links = ", ".join(f"[{localised(glossary()[other].name)}]({other})" for other in term.see)
        parts.append(tr("See also: {terms}", terms=links))
    searched = " ".join([*names, term.also]), " ".join(term.meaning.values())
    return Topic(key, title, tr("Glossary"), "\n\n".join(parts), *searched)


def _page(path: Path) -> list[Topic]:
    markdown, in_code = path.read_text("utf-8"), False
    sections: list[list[str]] = []
    for line in markdown.splitlines():
        in_code ^= line.startswith("```")
        if not sections or (re.match(r"#+ ", line) and not in_code):
            sections.append([])
        sections[-1].append(line)
    topics: list[Topic] = []
    for heading, *lines in sections:
        title = heading.lstrip("# ").replace("`", "")
        key, place = (
            (f"{path.name}#{anchor(title)}", topics[0].title) if topics else (path.name, tr("Manual"))
        )
        topics.append(Topic(key, title, place, markdown, title, "\n".join(lines)))
    return topics


def all_topics() -> list[Topic]:
    terms = sorted((_term(*entry) for entry in glossary().items()), key=lambda topic: topic.title.casefold())
    pages = dict.fromkeys([*(MANUAL / f"{name}.md" for name in FIRST_PAGES), *sorted(MANUAL.glob("*.md"))])
    return [*(topic for path in pages for topic in _page(path)), *terms]


def search(topics: list[Topic], query: str) -> list[Topic]:
    """Return the topics that have every word, those named by them first. No words give the contents."""
    if not (words := _folded(query).split()):
        return [topic for topic in topics if not topic.is_section]
    # A plural in the query should find the singular too.
    words = [word.removesuffix("s") if len(word) > 4 else word for word in words]

    def rank(topic: Topic) -> tuple[int, bool, int, int, int]:
        names, text = topic.folded
        named = sum(word in names for word in words)
        whole = sum(map(text.split().count, words))
        return (
            -named,
            ".md" in topic.key,
            len(topic.title) * bool(named),
            -whole,
            -sum(map(text.count, words)),
        )

    return sorted((t for t in topics if all(word in " ".join(t.folded) for word in words)), key=rank)
