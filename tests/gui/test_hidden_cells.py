"""A workbook's hidden rows and columns, in the window."""

from gui.importing.options_dialog import OptionsDialog
from tests.engine.io.test_as_excel_shows import ROWS, hide, workbook


def test_the_notice_brings_hidden_cells_back_and_the_options_hide_them_again(app, tmp_path):
    app.open(workbook(tmp_path / "book.xlsx", ROWS, change=hide))
    assert (len(app.result.rows), list(app.result.model.features)) == (4, ["a", "c"])
    app.press("Read hidden cells too")
    assert (len(app.result.rows), list(app.result.model.features)) == (5, ["a", "b", "c"])
    app.keys("Ctrl+Shift+O")
    dialog = app.window.findChild(OptionsDialog)
    app.click(dialog.form.hidden)
    app.settle()
    assert dialog.summary.text().startswith("4 rows")
    app.click(dialog.read)
    assert len(app.result.rows) == 4
