"""The terms of the subject, in English and Korean."""

from functools import cache
from pathlib import Path

import msgspec

from engine.teach.lessons.format import Words


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Words
    meaning: Words
    # The keys of related terms, and other words to find it by.
    see: list[str] = []
    also: str = ""


@cache
def glossary() -> dict[str, Term]:
    return msgspec.toml.decode(Path(__file__).with_name("glossary.toml").read_bytes(), type=dict[str, Term])
