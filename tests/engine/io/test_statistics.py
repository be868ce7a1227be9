import numpy as np

from engine.core.table import Levels
from engine.stats.describe import sorted_rows


def test_many_long_labels_sort_by_all_their_text_with_numbers_in_order():
    numbers = np.random.default_rng(0).permutation(21_000)
    names = [f"A remark that starts as all the others do, {n}" for n in numbers]
    rows = np.arange(len(names))
    assert numbers[sorted_rows(Levels(rows, names), rows, descending=False)].tolist() == rows.tolist()
