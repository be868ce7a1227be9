from engine.core.recipe import Role
from engine.core.table import role_of
from engine.stats.pca.supplementary import supplementary_variables
from gui.widgets.column_list import ColumnList
from tests.gui.driver import cell
from tests.support import SAMPLE_FILES


def listed(box):
    return [box.itemText(index) for index in range(box.count())]


def test_unticking_makes_a_column_supplementary_and_ignoring_takes_it_out_of_every_view(app):
    app.open(SAMPLE_FILES / "iris.csv")
    column, pca = app.workspace.state.table.columns[0], app.pca
    variables = next(each for each in pca.findChildren(ColumnList) if each.isVisible())
    app.click(variables.list, cell(variables.list, 0))
    app.keys("Space", variables.list)
    assert supplementary_variables(app.result, app.workspace.state.recipe) == [column]
    app.choose(pca.controls.colour, column.name)

    columns = app.go("data").findChild(ColumnList).list
    app.click(columns, cell(columns, 0))
    app.choose(app.data.inspector.role, "Ignored")
    app.go("pca")
    assert supplementary_variables(app.result, app.workspace.state.recipe) == []
    assert app.workspace.view.colour_by == "auto"
    assert column.name not in listed(pca.controls.colour) + listed(pca.controls.marks.label)
    app.click(variables.all)
    assert role_of(column, app.workspace.state.recipe) is Role.IGNORED

    app.keys("Ctrl+Z")
    assert pca.controls.colour.currentText() == column.name
