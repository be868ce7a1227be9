"""Files as their owners saved them, against R's results."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe, Role
from engine.io.options import ReadOptions
from engine.io.reader import read_table
from engine.stats.pca.analysis import analyse
from tests.support import SHARED, shared

EXPECTED = SHARED / "real" / "expected.json"
CASES = json.loads(EXPECTED.read_text("utf-8")) if EXPECTED.exists() else {"expected.json": None}


@pytest.mark.parametrize("name", CASES)
def test_a_real_file_gives_rs_result(name):
    path, expected = shared(f"real/{name}"), CASES[name]
    table = read_table(path, ReadOptions(transpose=expected["transpose"]))
    # Columns that either default may take or leave are set as the reference has them.
    roles = {
        column.id: Role.VARIABLE if taken else Role.IGNORED
        for key, taken in expected["ambiguous"].items()
        for column in table.columns
        if column.name in (key, f"Column {key}")
    }
    result = analyse(table, Recipe(roles=roles, missing="drop"))
    assert (len(table), len(result.rows)) == (expected["rows"], expected["complete_rows"])
    assert len(result.model.feature_ids) == expected["n_features"]
    assert_allclose(result.model.eigenvalues[:5], expected["eigenvalues"], rtol=1e-9)
    # The reference has no positions for a transposed file, and no means for the hundreds of wavelengths.
    if not expected["transpose"]:
        assert list(result.model.feature_ids) == expected["feature_columns"]
    means = [np.nanmean(table.by_id[key].values) for key in result.model.feature_ids]
    if name == "Incombustible_Material_NIR.csv":
        assert_allclose(means, pd.read_csv(path)[expected["features"]].mean(), rtol=1e-9)
    else:
        assert_allclose(means, expected["column_means"], rtol=1e-9)
