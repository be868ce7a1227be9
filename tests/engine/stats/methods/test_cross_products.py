import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.stats.validation.cross_products import CompressedRows, narrowed
from tests.support import correlated

AWKWARD = {
    "related": correlated,
    "copies": lambda rows, columns: np.tile(correlated(rows, 2), columns // 2),
    "repeated rows": lambda rows, columns: np.tile(correlated(2, columns), (rows // 2, 1)),
    "far units": lambda rows, columns: correlated(rows, columns) * np.geomspace(1e-60, 1e60, columns),
    "mostly zeros": lambda rows, columns: np.eye(rows, columns) * (np.arange(columns) % 2),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_compressed_rows_have_the_products_of_the_real_ones(kind):
    x, y = AWKWARD[kind](3000, 20), np.eye(3)[np.arange(3000) % 3]
    rows = CompressedRows.of(x, y)
    real, short = np.column_stack([np.ones(3000), x, y]), np.column_stack([rows.ones, rows.x, rows.y])
    assert (rows.count, len(short)) == (3000, 24)
    sizes = np.linalg.norm(real, axis=0) + 1e-100
    assert_allclose((short / sizes).T @ (short / sizes), (real / sizes).T @ (real / sizes), atol=1e-11)


@pytest.mark.parametrize("kind", AWKWARD)
def test_narrowed_rows_keep_their_products_with_the_training_rows(kind):
    x = AWKWARD[kind](40, 5000)
    train, test = narrowed(x[:30], x[30:])
    sizes = np.linalg.norm(x, axis=1) + 1e-100
    units = np.outer(sizes, sizes[:30])
    assert train.shape == (30, 30)
    assert_allclose(np.vstack([train, test]) @ train.T / units, x @ x[:30].T / units, atol=1e-11)
