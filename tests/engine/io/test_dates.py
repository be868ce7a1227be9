import numpy as np
import pandas as pd
import pytest

from engine.core.recipe import Recipe, Role
from engine.io.cells.dates import date_seconds
from engine.present.charts.colouring import by_column
from engine.stats.describe import sorted_rows
from tests.support import read_text

FORMATS = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%d %b %Y", "%B %d %Y", "%b-%y", "%Y년 %m월 %d일"]


def dated(names):
    """A column of these names in another order, and that order."""
    order = np.random.default_rng(0).permutation(len(names))
    text = "when,a,b\n" + "".join(f"{names[row]},{n % 7}.5,{n * n % 11}.5\n" for n, row in enumerate(order))
    return read_text(text).columns[0], order


@pytest.mark.parametrize("spelling", FORMATS)
@pytest.mark.parametrize("step", ["MS", "37D"])
def test_dates_sort_and_colour_by_time(spelling, step):
    names = list(pd.date_range("2019-05-01", periods=30, freq=step).strftime(spelling))
    column, order = dated(names)
    rows = np.arange(30)
    assert list(column.levels.names) == names == column.texts(sorted_rows(column.levels, rows, False))
    colouring = by_column(column, Recipe(), rows)
    assert (
        colouring.limits == (names[0], names[-1])
        and (np.diff(colouring.classes[np.argsort(order)]) >= 0).all()
    )


@pytest.mark.parametrize(
    ("names", "days"),
    [
        (["01/11/2020", "01/12/2020", "01/01/2021"], [0, 30, 61]),
        (["01/02/2021", "03/02/2021", "13/02/2021"], [0, 2, 12]),
        (["Q4 2020", "Q1 2021", "Q2 2021"], [0, 90, 182]),
        (["2021. 3. 9.", "2021. 3. 10.", "2021. 4. 1."], [0, 1, 23]),
        (["May 30, 2021", "Jun 2, 2021", "Jul 1, 2021"], [0, 3, 32]),
    ],
)
def test_the_whole_column_settles_how_dates_are_written(names, days):
    seconds = date_seconds(names)
    assert ((seconds - seconds.min()) / 86400).tolist() == days


def test_other_words_are_no_dates_and_a_few_batches_keep_their_colours():
    assert all(
        date_seconds(names) is None for names in (["visit 1", "visit 2"], ["1-5", "6-10"], ["May", "Ann"])
    )
    column, _ = dated(["30/01/2021", "02/02/2021", "01/03/2021"] * 5)
    colouring = by_column(column, Recipe(roles={column.id: Role.GROUP}), np.arange(15))
    assert list(colouring.names) == ["30/01/2021", "02/02/2021", "01/03/2021"]
