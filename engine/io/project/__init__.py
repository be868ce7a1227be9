"""The .eigenlab file: a zip of JSON and plain arrays. docs/projects.md describes the format."""

from pathlib import Path

SUFFIX = ".eigenlab"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX
