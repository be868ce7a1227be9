"""A file format needs nothing but its module and its line in FORMATS."""

import gzip
import json
from dataclasses import replace

import pytest

from engine.core.recipe import Role
from engine.io.formats import FORMATS
from engine.io.options import NO_HEADER, ReadOptions
from engine.io.reader import read_table
from tests.engine.io import toy_format
from tests.engine.io.support import cells, said
from tests.support import analyze


@pytest.fixture
def path(monkeypatch, tmp_path):
    monkeypatch.setitem(FORMATS, "toy", toy_format.FORMAT)
    return toy_format.write(tmp_path / "a.toy")


def test_its_totals_missing_codes_and_roles_are_found_as_in_text(path):
    table = read_table(path)
    assert len(table) == 20 and "Total" in said(table) and "-9999 counts as missing" in said(table)
    roles = {column.name: column.guess.role for column in table.columns}
    assert roles == {"name": Role.LABEL, "2019": Role.VARIABLE, "mass": Role.VARIABLE, "site": Role.GROUP}


def test_the_import_options_apply_to_it(path):
    assert cells(read_table(path, ReadOptions(transpose=True, keep_footer=True)))["s2"][:2] == ["2.5", "4"]
    assert len(read_table(path, ReadOptions(header_line=NO_HEADER))) == 21


def test_it_is_known_by_its_content_or_else_by_its_suffix_even_when_gzipped(path, monkeypatch):
    expected = cells(read_table(path))
    (packed := path.with_suffix(".toy.gz")).write_bytes(gzip.compress(path.read_bytes()))
    assert cells(read_table(path.rename(path.with_suffix(".csv")))) == expected
    monkeypatch.setitem(FORMATS, "toy", replace(toy_format.FORMAT, recognises=None))
    assert cells(read_table(packed)) == expected


def test_analyze_opens_it(path):
    assert len(json.loads(analyze(path, "--json"))["eigenvalues"]) == 2
