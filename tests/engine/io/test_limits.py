import pandas as pd
import pytest
import xlsxwriter

import main
from engine.core.notices import InputError
from engine.io import limits, reader
from engine.io.project import archive
from engine.io.project.file import Project, open_project, save_project
from engine.io.reader import read_table
from engine.io.text import source as text_source
from tests.support import read_text

ROWS = "1.5,2\n3,4.5\n2,7\n"


def test_a_huge_file_is_refused_before_a_pass_over_it(write, monkeypatch):
    monkeypatch.delattr(reader, "open_file")
    monkeypatch.setattr(reader, "_HUGE_BYTES", 1000)
    monkeypatch.setattr(limits, "usable_memory", lambda: 10_000)
    with pytest.raises(InputError, match="GB of memory"):
        read_table(write("a,b\n" + ROWS * 500))


def test_a_long_line_is_refused_wherever_it_is(monkeypatch):
    monkeypatch.setattr(text_source, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 10_000)
    with pytest.raises(InputError, match="line is longer"):
        read_text("a,b\n" + ROWS * 1000 + "x" * 50_000 + "\n" + ROWS)


def test_a_stray_cell_at_the_end_of_a_sheet_is_named_as_the_cause(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="stray one"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("module", "name", "value", "cause"),
    [(limits, "usable_memory", lambda: 100, "GB of memory"), (archive, "MAX_BYTES", 100, "would expand")],
)
def test_a_project_too_large_to_open_is_refused(tmp_path, monkeypatch, module, name, value, cause):
    save_project(Project(read_text("a,b\n" + ROWS)), tmp_path / "p.eigenlab")
    monkeypatch.setattr(module, name, value)
    with pytest.raises(InputError, match=cause):
        open_project(tmp_path / "p.eigenlab")


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        pd.errors.ParserError("Error tokenizing data. C error: out of memory"),
        RuntimeError("can't start new thread"),
        ImportError("QtCore.so: failed to map segment from shared object"),
    ],
)
def test_the_command_says_when_the_memory_runs_out(write, monkeypatch, capsys, error):
    def run_out(*arguments):
        raise error

    monkeypatch.setattr(reader, "read_columns", run_out)
    with pytest.raises(SystemExit):
        main.main(["analyze", str(write("a,b\n" + ROWS))])
    assert "not enough memory" in capsys.readouterr().err
