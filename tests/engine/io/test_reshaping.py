import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.core.notices import InputError
from engine.core.recipe import Role
from engine.core.reshaping import with_blank_rows, with_column, with_rows, without_columns
from engine.core.table import Levels
from tests.support import read_text

TEXT = "kind,a,b\nx,1.5,7\ny,2.5,7\nx,,7\nz,4.5,8\n"


def test_chosen_rows_keep_their_ids_and_the_columns_their_roles():
    part = with_rows(read_text(TEXT), np.array([2, 0]))
    kind, a, b = part.columns
    assert part.row_ids.tolist() == [2, 0]
    assert (kind.texts(slice(None)), kind.levels.names) == (["x", "x"], ["x"])
    assert_array_equal(a.values, [np.nan, 1.5])
    assert (a.missing, a.low, b.guess.role) == (1, 1.5, Role.VARIABLE)


def test_an_added_column_shares_the_others_and_gets_a_name_of_its_own():
    table = read_text(TEXT)
    wider = with_column(table, "kind", Levels(np.array([0, 1, 1, -1]), ["in", "out"]))
    assert wider.columns[:3] == table.columns and wider.row_ids is table.row_ids
    added = wider.columns[-1]
    assert (added.id, added.name, added.guess.role) == (4, "kind (2)", Role.GROUP)


def test_ids_are_never_used_again():
    table = with_rows(without_columns(read_text(TEXT), {3}), np.arange(3))
    table = with_blank_rows(with_column(table, "c", np.ones(3), before=0), 1, 2)
    assert [column.id for column in table.columns] == [4, 1, 2]
    assert table.row_ids.tolist() == [0, 4, 5, 1, 2]
    assert table.columns[1].texts(slice(None)) == ["x", "", "", "y", "x"]
    assert table.columns[2].texts(slice(None)) == ["1.5", "", "", "2.5", ""]


def test_the_last_column_stays():
    with pytest.raises(InputError, match="at least one column"):
        without_columns(read_text(TEXT), {1, 2, 3})
