import numpy as np
import pytest

from engine.core.recipe import Recipe, Role
from engine.io.samples import SAMPLES, load_sample
from engine.stats.pca.analysis import analyse
from tests.support import correlated, read_text

ROWS = 24
WHOLE = np.random.default_rng(0).integers(20, 90, ROWS).tolist()


def table_with(name, cells):
    lines = [f"{cell},{a:.3f},{b:.3f}" for cell, (a, b) in zip(cells, correlated(ROWS, 2), strict=True)]
    return read_text("\n".join([f"{name},a,b", *lines]))


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("species", ["x", "y", "z"] * 8, Role.GROUP),
        ("name", [f"n{row}" for row in range(ROWS)], Role.LABEL),
        ("when", ["2020-01-02", "2021-03-04"] * 12, Role.LABEL),
        ("", range(ROWS), Role.LABEL),
        ("n", range(1, ROWS + 1), Role.LABEL),
        ("PatientID", range(5000, 5000 + 7 * ROWS, 7), Role.LABEL),
        ("year", [2007, 2008, 2009] * 8, Role.LABEL),
        ("class", [1, 2, 3] * 8, Role.GROUP),
        ("k", [0.1] * ROWS, Role.IGNORED),
        ("k", [0.3, 0.1 + 0.2] * 12, Role.IGNORED),
        ("sparse", [1.5, 2.5, "", "", "", ""] * 4, Role.IGNORED),
    ],
)
def test_what_is_no_measurement_stays_out_with_a_notice(name, cells, role):
    table = table_with(name, cells)
    result = analyse(table, Recipe())
    assert table.columns[0].guess.role is role
    assert result.model.features == ("a", "b")
    assert any(table.columns[0].name in str(notice.what) for notice in result.notices)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("trace", [f"{value}e-13" for value in WHOLE]),
        ("offset", [1e9 + value / 100 for value in WHOLE]),
        ("weight", sorted(WHOLE)),
        ("dose", range(1, ROWS + 1)),
        ("cylinders", [4, 6, 8] * 8),
        ("number of rooms", [1, 2, 3] * 8),
        ("years of service", WHOLE),
        ("price index", WHOLE),
        ("NO2", range(90, 90 - 3 * ROWS, -3)),
        ("cell number", range(5000, 5000 + 70 * ROWS, 70)),
    ],
)
def test_measurements_stay_variables_though_small_whole_sorted_or_few_valued(name, cells):
    assert analyse(table_with(name, cells), Recipe()).model.features == (name, "a", "b")


def test_a_notices_remedy_brings_the_column_in():
    table = table_with("year", [2007, 2008, 2009] * 8)
    remedy = analyse(table, Recipe()).notices[0].remedy
    assert analyse(table, remedy.applied_to(Recipe())).model.features == ("year", "a", "b")


def test_a_constant_that_the_user_insists_on_gets_no_weight():
    model = analyse(table_with("k", [0.1] * ROWS), Recipe(roles={1: Role.VARIABLE})).model
    assert model.rank == 2
    assert np.abs(model.weights[0]).max() < 1e-12


def test_the_samples_have_their_known_shapes():
    shapes = {key: analyse(load_sample(key), Recipe()).values.shape for key in SAMPLES}
    assert shapes == {
        "penguins": (342, 4),
        "iris": (150, 4),
        "wine": (178, 13),
        "breast-cancer": (569, 30),
        "digits": (1797, 61),
        "counts": (18, 1997),
        "spectra": (60, 176),
        "five-by-three": (5, 3),
        "swiss-roll": (1500, 3),
    }


def test_many_constant_columns_are_counted_not_listed():
    names = ",".join(f"g{n}" for n in range(12))
    table = read_text(f"a,b,{names}\n" + "".join(f"{n}.5,{n * n}{',0' * 12}\n" for n in range(5)))
    assert "12 constant columns are left out" in [str(n.what) for n in analyse(table, Recipe()).notices]
