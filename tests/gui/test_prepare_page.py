import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.signal import savgol_filter

from engine.core.recipe import Role, StepSettings
from engine.stats.prepare.steps import STEPS, step_texts
from tests.engine.stats.prepare.test_adding_a_step import Capped, Widest
from tests.gui.driver import cell, pixel

REGIONS = ["Asia", "Europe", "Africa"]


def opened(app, tmp_path, frame):
    app.waits_for_background = False
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    return app.go("prepare").preparation


def countries():
    random = np.random.default_rng(0)
    people = np.exp(random.normal(15, 1.8, 90)).round()
    return pd.DataFrame(
        {
            "Country": [f"Land {n}" for n in range(90)],
            "Region": REGIONS * 30,
            "Population": people,
            "GDP total": (people * np.exp(random.normal(9, 1, 90))).round(),
            "Life": random.normal(72, 5, 90).round(1),
            "Births": random.normal(20, 4, 90).round(1),
            "Urban": random.uniform(20, 90, 90).round(1),
            "Growth": random.normal(1, 2, 90).round(2),
        }
    )


def spectra():
    random, waves = np.random.default_rng(0), np.arange(900, 1702, 4)
    peaks = np.exp(-(((waves - np.array([[1150], [1200], [1400]])) / 40) ** 2))
    amounts = random.uniform(0.5, 1, (30, 3))
    frame = pd.DataFrame(amounts @ peaks + random.normal(0, 0.05, (30, 1)), columns=waves).round(6)
    frame.insert(0, "octane", (80 + 10 * amounts[:, 0]).round(2))
    return frame


@pytest.fixture
def view(app, tmp_path):
    return opened(app, tmp_path, countries())


def add(app, view, name):
    app.click(view.add)
    app.click(view.menu.buttons[name])


def enter(app, box, text):
    app.type(box, text)
    app.keys("Return", box)


def control(view, name):
    return view.editor.controls[name].widget


def steps(app):
    return step_texts(app.workspace.state.recipe.steps)


def titles(view):
    return [line.title for line in view.list.lines]


def tick(app, view, row):
    app.click(view.list, QPoint(10, cell(view.list, row).y()))


def test_steps_are_added_moved_switched_off_and_deleted_each_as_one_undo_step(app, tmp_path):
    view = opened(app, tmp_path, countries().drop(columns="Growth"))
    assert titles(view) == ["Variables", "Missing cells", "Scaling"] and view.gallery.isVisible()
    states = [steps(app)]
    for change, expected in [
        (lambda: add(app, view, "sqrt"), ["sqrt"]),
        (lambda: add(app, view, "log1p"), ["sqrt", "log1p"]),
        (lambda: app.keys("Alt+Up", view.list), ["log1p", "sqrt"]),
        (lambda: app.drag(view.list, [cell(view.list, 1), cell(view.list, 4)]), ["sqrt", "log1p"]),
        (lambda: app.click(view.editor.up), ["log1p", "sqrt"]),
        (lambda: tick(app, view, 1), ["sqrt"]),
        (lambda: app.keys("Space", view.list), ["log1p", "sqrt"]),
        (lambda: app.keys("Del", view.list), ["sqrt"]),
        (lambda: app.click(view.editor.delete), []),
    ]:
        change()
        assert steps(app) == expected
        states.append(expected)
    for expected in states[-2::-1]:
        app.keys("Ctrl+Z")
        assert steps(app) == expected


def test_a_step_shows_the_data_before_and_after_it_and_its_formula(app, view):
    add(app, view, "sqrt")
    chooser = control(view, "columns")
    app.click(chooser)
    enter(app, chooser.search, "pop*, gdp")
    chooser.popup.close()
    assert steps(app) == ["sqrt=Population,GDP total"] and "√" in view.editor.formula.text
    expected = countries()[["Population", "GDP total"]].quantile([0, 0.25, 0.5, 0.75, 1])
    assert_allclose(view.sides.before.boxes.chart.levels, expected)
    assert_allclose(view.sides.after.boxes.chart.levels[[0, -1]], np.sqrt(expected.iloc[[0, -1]]))
    app.click(view.sides.forms.buttons[True])
    assert_allclose(dict(view.sides.after.table.shown.columns)["Population"], np.sqrt(countries().Population))
    app.click(view.list, cell(view.list, 3))
    assert_allclose(dict(view.sides.after.table.shown.columns)["Life"].std(ddof=1), 1)


def test_a_registered_step_appears_with_controls_for_its_parameters(app, tmp_path, monkeypatch):
    for step in Widest, Capped:
        monkeypatch.setitem(STEPS, step.title, step)
    view = opened(app, tmp_path, countries())
    add(app, view, "widest")
    app.keys("Down", control(view, "count"))
    assert (
        app.result.model.features == ("Population", "GDP total") and view.list.lines[1].summary == "Count 2"
    )
    assert [len(side.boxes.chart.names) for side in (view.sides.before, view.sides.after)] == [6, 2]


def test_a_step_that_cannot_apply_says_where_and_offers_the_way_out(app, view):
    last_good = view.pca.plot.chart
    add(app, view, "log")
    assert "Growth in row" in view.editor.message.text() and view.editor.message.isVisible()
    assert [line.fails for line in view.list.lines] == [False, True, False, False]
    assert (
        view.pca.plot.chart is last_good and view.pca.caption.text() and view.sides.before.boxes.isVisible()
    )
    app.click(view.editor.remedies[1])
    assert steps(app) == ["log=Population,GDP total,Life,Births,Urban"]
    assert app.result and not view.editor.message.isVisible() and view.sides.after.boxes.isVisible()


def test_a_damaged_or_unknown_step_is_listed_and_can_be_removed(app, view):
    saved = StepSettings("range", {"from": "x"}), StepSettings("<b>later</b>", enabled=False)
    app.workspace.set_recipe("steps", steps=saved)
    for row in (2, 1):
        app.click(view.list, cell(view.list, row))
    assert titles(view)[2] == "<b>later</b>" and "not valid" in view.editor.message.text()
    app.click(view.editor.remedies[0])
    assert app.result and app.workspace.state.recipe.steps == saved[1:]


def test_a_step_may_be_deleted_while_its_pictures_are_on_their_way(app, view):
    add(app, view, "yeo-johnson")
    view.sides.forms.buttons[True].click()
    app.click(view.editor.delete)
    assert steps(app) == [] and view.gallery.isVisible()


def test_a_filter_is_built_by_point_and_click(app, view):
    add(app, view, "filter")
    built = control(view, "condition")
    assert steps(app) == [] and not view.editor.message.isVisible()
    app.choose(built.rows[0].column, "Region")
    values = built.rows[0].values
    app.click(values)
    enter(app, values.search, "Asia, Europe")
    values.popup.close()
    app.click(built.more)
    app.choose(built.rows[1].column, "Life")
    app.choose(built.rows[1].operator, "is at least")
    enter(app, built.rows[1].value, "70")
    remaining = len(countries().query("Region != 'Africa' and Life >= 70"))
    assert built.text.text().endswith('"] and Life >= 70') and len(app.result.rows) == remaining
    assert view.sides.after.caption.text().startswith(f"{remaining} of 90 rows remain")
    assert view.sides.before.table.highlighted.sum() == remaining
    app.click(built.rows[0].remove)
    assert steps(app) == ["filter=Life >= 70"]
    app.keys("Ctrl+Z", view.list)
    assert [row.column.currentText() for row in built.rows] == ["Region", "Life"]


def test_names_are_completed_and_a_mistake_keeps_the_last_good_picture(app, view, qtbot):
    add(app, view, "filter")
    box = control(view, "condition").text
    app.type(box, "gd")
    QTest.keyClick(box.names.popup(), Qt.Key.Key_Return)
    QTest.keyClicks(box, " > 1e10")
    qtbot.waitUntil(lambda: steps(app) == ["filter=`GDP total` > 1e10"])
    app.settle()
    result, picture, table = app.result, view.pca.plot.chart, view.sides.after.table.shown
    enter(app, box, "Lief > 70")
    assert "The nearest is Life" in view.editor.message.text() and view.editor.message.isVisible()
    assert app.result is result and view.pca.plot.chart is picture and view.sides.after.table.shown is table
    enter(app, box, "Life > 70 or Urban > 80")
    assert not view.editor.message.isVisible() and control(view, "condition").rows == []
    assert len(app.result.rows) == len(countries().query("Life > 70 or Urban > 80"))


def test_roles_are_set_in_bulk_by_a_pattern(app, view):
    app.click(view.list, cell(view.list, 0))
    app.type(view.columns.search, "life..urban")
    app.click(view.columns.roles)
    menu = QApplication.activePopupWidget()
    app.click(menu, menu.actionGeometry(menu.actions()[-1]).center())
    ignored = app.result.table.with_role(app.workspace.state.recipe, Role.IGNORED)
    assert [column.name for column in ignored] == ["Life", "Births", "Urban"]


def test_a_list_is_saved_and_used_on_another_file_and_other_pages_lead_to_it(app, view, tmp_path):
    assert view.gallery.cards["skewed"].badge.text() == "Fits this table"
    app.click(view.gallery.cards["skewed"].use)
    saved = steps(app)
    app.click(view.lists)
    assert view.gallery.cards["skewed"].badge.text() == "In use"
    app.click(view.heading.save)
    app.pick_file(tmp_path / "mine.steps.json")
    view = opened(app, tmp_path, countries()[::2])
    assert not app.window.header.steps.isVisible()
    app.click(view.heading.open)
    app.pick_file(tmp_path / "t.csv")
    assert "not a list of steps" in app.alert and steps(app) == []
    app.click(view.heading.open)
    app.pick_file(tmp_path / "mine.steps.json")
    assert steps(app) == saved == ["log=Population,GDP total"]
    app.go("pca")
    app.click(app.window.header.steps)
    assert view.isVisible() and view.editor.title.text() == "log"


# Five ordinary jobs, each from the file.


def test_counts_with_samples_in_columns_to_the_pca_that_a_reviewer_expects(app, tmp_path):
    random = np.random.default_rng(0)
    names = [f"{condition}_{n}" for condition in ("ctrl", "treated") for n in range(1, 5)]
    means = np.exp(random.normal(4, 2, (1500, 1))) * random.uniform(0.4, 2.5, 8)
    means[:150, 4:] *= np.exp(random.normal(0, 1.5, (150, 1)))
    frame = pd.DataFrame(random.poisson(means * random.gamma(20, 1 / 20, means.shape)), columns=names)
    frame.insert(0, "gene", [f"ENSG{n:011}" for n in range(1500)])
    view = opened(app, tmp_path, frame)
    app.click(app.window.suggestion.yes)
    app.click(app.window.suggestion.yes)
    app.choose(view.pca.label, app.result.table.columns[0].name)
    cloud = view.pca.plot.chart
    assert steps(app)[-3:] == ["size-factors", "vst", "top=500"] and list(map(cloud.label, range(8))) == names
    assert list(cloud.colouring.names) == ["ctrl", "treated"]
    assert abs(np.corrcoef(cloud.points[0], cloud.colouring.classes)[0, 1]) > 0.98


def test_spectra_to_first_derivatives_in_a_dragged_range_coloured_by_octane(app, tmp_path):
    view = opened(app, tmp_path, frame := spectra())
    app.click(app.window.suggestion.yes)
    tick(app, view, 2)
    plot = view.sides.before.spectra
    assert len(plot.chart.series) == 30
    app.drag(plot, [pixel(plot, wave, 0.5) for wave in (1001, 1300, 1599)])
    app.choose(view.pca.colour, "octane")
    assert (
        steps(app) == ["savgol=11,2,1", "range=1000,1600"] and view.pca.plot.chart.colouring.title == "octane"
    )
    assert_allclose(app.result.inputs, savgol_filter(frame.iloc[:, 1:], 11, 2, 1)[:, 25:176], atol=1e-12)
    app.drag(plot, [pixel(plot, wave, 0) for wave in (1600, 1550, 1500)])
    assert steps(app)[1] == "range=1000,1500" and control(view, "to").text() == "1500"


def test_countries_above_a_million_with_gdp_per_head_and_only_the_skewed_columns_transformed(app, view):
    add(app, view, "filter")
    enter(app, app.window.focusWidget(), "Population > 1e6")
    add(app, view, "derive")
    app.type(app.window.focusWidget(), "per head")
    enter(app, control(view, "formula"), "`GDP total` / Population")
    app.click(view.gallery.accept)
    large = countries().query("Population > 1e6")
    assert steps(app)[2:] == ["log=Population,GDP total,per head"]
    assert_allclose(app.result.inputs[:, -1], np.log(large["GDP total"] / large.Population))
    assert_allclose(app.result.inputs[:, 2], large.Life)


def test_a_long_table_with_subgroups_to_countries_by_indicators(app, tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (f"Land {n}", indicator, unit, group, round(random.normal(50, 10), 1))
        for n in range(12)
        for indicator, unit in zip(("Jobs", "Rooms", "Water", "Voting", "Safety"), "%#%%#", strict=True)
        for group in (("Total", "Men", "Women") if unit == "%" else ("Total",))
    ]
    frame = pd.DataFrame(rows, columns=["Country", "Indicator", "Unit", "Inequality", "Value"])
    view = opened(app, tmp_path, frame)
    app.click(app.window.suggestion.yes)
    expected = frame.query("Inequality == 'Total'").pivot(
        index="Country", columns="Indicator", values="Value"
    )
    labels = app.result.table.columns[0].texts(app.result.rows)
    assert_allclose(app.result.values, expected.loc[labels, list(app.result.model.features)])
    app.click(view.list, cell(view.list, 1))
    assert control(view, "values").currentText() == "Value" and len(view.sides.after.table.shown) == 12


def test_concentrations_to_their_log_scale_pca_with_one_yes(app, tmp_path):
    random = np.random.default_rng(0)
    logs = random.normal(4, 0.9, (70, 1)) + random.normal(0, 0.8, (70, 30)) + random.normal(0, 1, 30)
    frame = pd.DataFrame(np.exp(logs).round(2), columns=[f"acid {a}{b}" for a in "abcde" for b in "uvwxyz"])
    opened(app, tmp_path, frame)
    app.click(app.window.suggestion.yes)
    assert_allclose(app.result.inputs, np.log(frame))
