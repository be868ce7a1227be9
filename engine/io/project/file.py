"""Saving and opening a project."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from engine.core.arrays import Mask
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, RowSet
from engine.core.table import MADE_ROW_IDS, Table
from engine.core.text import Text, shorten
from engine.io.atomic import replacing
from engine.io.project import SUFFIX
from engine.io.project.archive import check_expansion, read_array, read_json, require, write_array, write_json
from engine.io.project.migration import Json, from_format_1
from engine.io.project.table import TableEntry, checked_ids, read_table, write_table

FORMAT = 2
MANIFEST, NEW_ROWS = "project.json", "new/"


@dataclass(frozen=True, eq=False)
class Project:
    """The contents of a project file."""

    # None in a project that holds only matrices.
    table: Table | None
    recipe: Recipe = field(default_factory=Recipe)
    selection: Mask | None = None
    # The settings of the views and pages, as plain values. Only the window knows what they mean.
    window: Mapping[str, Any] = field(default_factory=dict)
    # Another table, whose rows are placed on the model.
    new_rows: Table | None = None
    # The format of the file that it was opened from.
    format: int = FORMAT


@dataclass(frozen=True)
class _Version:
    format: int


@dataclass(frozen=True)
class _Manifest:
    format: int
    table: TableEntry | None
    recipe: dict[str, Any]
    window: dict[str, Any]
    new_rows: TableEntry | None


def save_project(project: Project, path: Path, progress: Progress = no_progress) -> None:
    with replacing(path) as draft, ZipFile(draft, "w") as archive:

        def store_rows(rows: RowSet) -> str:
            name = f"rows-{len(archive.namelist())}.npy"
            write_array(archive, name, "<i8", (len(rows),), [rows.ids], no_progress)
            return name

        entry = None
        if (table := project.table) is not None:
            entry = write_table(archive, table, progress)
            selection = np.zeros(len(table), bool) if project.selection is None else project.selection
            write_array(archive, "selection.npy", "|u1", (len(table),), [selection], no_progress)
        new = (
            None
            if project.new_rows is None
            else write_table(archive, project.new_rows, no_progress, NEW_ROWS)
        )
        recipe = msgspec.to_builtins(project.recipe, enc_hook=store_rows, str_keys=True)
        write_json(
            archive, MANIFEST, _Manifest(FORMAT, entry, recipe, dict(project.window), new), readable=True
        )
        progress(1)


def open_project(path: Path, progress: Progress = no_progress) -> Project:
    """Read a file of any released format. Raises InputError if it cannot be read, or is damaged."""
    try:
        with ZipFile(path) as archive:
            check_expansion(archive, path.stat().st_size)
            if (version := read_json(archive, MANIFEST, _Version).format) > FORMAT:
                raise InputError(
                    Text(
                        "The project has format {found}, from a newer Eigenlab; this reads up to {known}.",
                        found=version,
                        known=FORMAT,
                    )
                )
            manifest, read = read_json(archive, MANIFEST, Json), partial(_read, archive, progress)
            return read(manifest) if version == FORMAT else from_format_1(manifest, read)
    except FileNotFoundError:
        raise InputError(Text("There is no such file.")) from None
    except OSError as error:
        raise InputError(Text("The file cannot be read ({cause}).", cause=error.strerror or error)) from None
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        # NumPy's, for an array's header.
        TokenError,
        SyntaxError,
        KeyError,
        # A migration meets the JSON before its types are checked.
        TypeError,
        AttributeError,
        ValueError,
        RuntimeError,
        msgspec.MsgspecError,
    ) as error:
        raise damaged(error) from None


def damaged(cause: Exception) -> InputError:
    return InputError(
        Text(
            "The file is damaged, or is not an {suffix} project ({cause}).",
            suffix=SUFFIX,
            cause=shorten(str(cause), 120),
        )
    )


def _read(archive: ZipFile, progress: Progress, content: Json) -> Project:
    def load_rows(kind: type, name: str) -> RowSet:
        ids = read_array(archive, name, "<i8", None)
        checked_ids(ids[ids < MADE_ROW_IDS])
        return RowSet(ids)

    manifest = msgspec.convert(content, _Manifest)
    recipe = msgspec.convert(manifest.recipe, Recipe, dec_hook=load_rows, str_keys=True)
    require({recipe.ddof, recipe.eigenvalue_ddof} <= {0, 1}, "it names an unknown divisor")
    require(recipe.components is None or recipe.components > 0, "it keeps no components")
    require(0 <= recipe.seed < 1 << 32, "its seed is out of range")
    if manifest.table is None:
        return Project(None, recipe, None, manifest.window)
    table = read_table(archive, manifest.table, progress)
    selection = read_array(archive, "selection.npy", "|u1", (len(table),)) != 0
    new = read_table(archive, manifest.new_rows, no_progress, NEW_ROWS) if manifest.new_rows else None
    return Project(table, recipe, selection, manifest.window, new, manifest.format)
