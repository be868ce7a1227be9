import numpy as np
import pytest

from engine.core.recipe import Recipe, Role
from engine.present.formula import format_value, parse, plain
from engine.present.result_table import write_csv
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.steps.arithmetic import explain
from engine.teach.steps.calculation import Cell, PcaCalculation
from engine.teach.steps.explanations import (
    DATA_FILE,
    data_table,
    explanation_of,
    first_cell,
    formula_of,
    needs_file,
    script_to,
)
from engine.teach.steps.picture import subspace_of
from tests.formulas import worked_out
from tests.support import FIVE_BY_THREE, correlated, reference, steps, table_of

RECIPES = [
    *(Recipe(scaling=scaling, steps=steps("log") * log) for scaling in SCALINGS for log in (False, True)),
    *(Recipe(scaling=scaling, steps=steps("log1p")) for scaling in ("zscore", "snv")),
    *(Recipe(scaling=scaling, steps=steps("log1p=x2", "log=x1,x2")) for scaling in ("zscore", "snv")),
    Recipe(ddof=0, covariance_ddof=1, sign_rule="largest", components=2),
    Recipe(ddof=0, flipped=(1,), components=3),
]
NAMES = {"mean": "m", "centred": "D", "spread": "s", "scaled": "Z", "covariance": "C", "eigenvalues": "lam"}
NAMES |= {"weights": "W", "scores": "T", "kept": "Tk", "rebuilt": "Xhat", "data": "X"}


def walk_of(values, recipe=None):
    recipe = recipe or Recipe()
    return PcaCalculation(analyse(table_of(values), recipe), recipe)


def whole(calc, key):
    numbers = calc.tables[key]
    return np.array(
        [[numbers.value(i, j) for j in range(numbers.columns.length)] for i in range(numbers.rows.length)]
    )


def assert_the_lines_give_the_tables(calc):
    names = {}
    exec(script_to(calc, "reconstruct"), names)  # noqa: S102
    for key, name in NAMES.items():
        np.testing.assert_allclose(whole(calc, key), np.atleast_2d(names[name]), atol=1e-7, err_msg=key)


def test_the_worked_example_matches_the_reference():
    calc, known = walk_of(FIVE_BY_THREE), reference("worked_examples")["five_by_three"]["pca_zscore_ddof1"]
    np.testing.assert_allclose(whole(calc, "scaled"), known["standardized"])
    np.testing.assert_allclose(whole(calc, "covariance"), known["covariance"])
    np.testing.assert_allclose(np.abs(whole(calc, "scores")), np.abs(known["scores"]))


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_numpy_lines_give_every_table(recipe):
    assert_the_lines_give_the_tables(walk_of(FIVE_BY_THREE, recipe))


def test_the_numpy_lines_cope_with_ties_constants_gaps_and_wide_tables():
    assert_the_lines_give_the_tables(walk_of(FIVE_BY_THREE[:, 1:]))
    assert_the_lines_give_the_tables(walk_of(correlated(4, 9)))
    assert_the_lines_give_the_tables(walk_of(FIVE_BY_THREE[:, :1]))
    for constant in (0.1, 7.0):
        values = np.column_stack([FIVE_BY_THREE, np.full(5, constant)])
        assert_the_lines_give_the_tables(walk_of(values, Recipe(roles={4: Role.VARIABLE})))
    gappy = np.where(np.eye(5, 3), np.nan, FIVE_BY_THREE)
    assert_the_lines_give_the_tables(calc := walk_of(gappy, Recipe(missing="mean")))
    assert "imputed" in explain(calc, Cell("data", 1, 1)).note


def test_the_numpy_lines_of_a_large_table_read_the_saved_file(tmp_path, monkeypatch):
    calc = PcaCalculation(analyse(table_of(correlated(40, 3), ["길이", 'a,"b"', "#\nc"]), Recipe()), Recipe())
    monkeypatch.chdir(tmp_path)
    write_csv(data_table(calc), tmp_path / DATA_FILE)
    assert needs_file(calc)
    assert_the_lines_give_the_tables(calc)


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_arithmetic_of_every_number_comes_to_that_number(recipe):
    calc, checked = walk_of(FIVE_BY_THREE, recipe), 0
    for key in calc.tables.keys() - ({"transformed"} if not calc.transformed else set()):
        for (row, column), value in np.ndenumerate(whole(calc, key)):
            arithmetic = explain(calc, Cell(key, row, column))
            for source in arithmetic.operands:
                assert calc.has(Cell(source.table, source.rows[-1], source.columns[-1]))
            # Dividing by a small eigenvalue magnifies the rounding of what is shown.
            slack = (
                2e-3
                if key != "weights"
                else 3e-4 * calc.model.eigenvalues[0] / calc.model.eigenvalues[column]
            )
            for side in plain(parse(arithmetic.formula)).split(" = "):
                if any(map(str.isdigit, side)) and "…" not in side:
                    assert worked_out(side) == pytest.approx(value, rel=2e-3, abs=slack), (key, side)
                    checked += 1
    assert checked > 150


def test_the_first_steps_and_the_picture_leave_the_later_eigenvectors_of_a_large_table_alone():
    values = correlated(450, 400)
    calc = walk_of(values)
    subspace = subspace_of(calc)
    for step in filter(calc.is_ready_for, calc.steps):
        explain(calc, first_cell(calc, step, 0, subspace.variables))
    np.testing.assert_allclose(subspace.covariance, np.corrcoef(values[:, subspace.variables].T))
    assert calc.is_ready_for("scale") and not calc.model.eigenvectors.is_whole


def test_scores_are_right_beyond_the_first_block_of_rows():
    calc = walk_of(correlated(37, 3))
    np.testing.assert_allclose(whole(calc, "scores"), calc.result.scores(range(3)))


@pytest.mark.parametrize(("scaling", "levels"), [("minmax", [1, 0]), ("robust", [0.75, 0.25])])
def test_a_range_is_written_with_the_ends_of_the_centred_column(scaling, levels):
    values = correlated(22, 3)
    formula = plain(parse(explain(walk_of(values, Recipe(scaling=scaling)), Cell("spread", 0, 1)).formula))
    ends = [worked_out(end) for end in formula.split(" = ")[1].split(" − ")]
    assert ends == pytest.approx(np.quantile(values[:, 1] - values[:, 1].mean(), levels), abs=1e-4)


def test_a_long_sum_is_abbreviated_and_its_sources_are_whole_columns():
    arithmetic = explain(walk_of(correlated(5000, 3)), Cell("covariance", 0, 2))
    assert arithmetic.formula.count(r"\mark") == 8 and "5,000 terms" in arithmetic.note
    assert [(s.table, len(s.rows), s.columns[0]) for s in arithmetic.operands] == [
        ("scaled", 5000, 0),
        ("scaled", 5000, 2),
    ]


def test_a_large_offset_keeps_the_digits_that_matter():
    calc = walk_of(FIVE_BY_THREE + 1e9)
    side = plain(parse(explain(calc, Cell("scaled", 0, 0)).formula)).split(" = ")[1]
    assert worked_out(side) == pytest.approx(-1.193, abs=1e-3)
    assert [format_value(1.5e-12), format_value(-0.008, 0.2), format_value(-1e-7, 1)] == [
        "1.5e−12",
        "−0.0080",
        "0.0000",
    ]


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_step_has_a_formula_and_two_sentences(recipe):
    calc = walk_of(FIVE_BY_THREE, recipe)
    for step in calc.steps:
        assert "=" in plain(parse(formula_of(calc, step)))
        assert explanation_of(calc, step).count(". ") == 1
