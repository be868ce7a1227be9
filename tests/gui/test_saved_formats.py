"""Projects that released versions saved. These files never change; a new format adds one."""

import json
from zipfile import ZipFile

import numpy as np
from numpy.testing import assert_allclose

from engine.io.project.file import FORMAT
from gui.pages import PAGES
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def manifest(path):
    with ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def lost(old, new, place=""):
    """Where the new value lacks, or has changed, what the old one held. Additions are welcome."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [found for key in old for found in lost(old[key], new.get(key, "absent"), f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [found for pair in zip(old, new, strict=True) for found in lost(*pair, place)]
    return [] if old == new else [place]


def test_there_is_a_file_of_every_format():
    assert sorted(manifest(path)["format"] for path in FIXTURES.glob("*.eigenlab")) == [*range(1, FORMAT + 1)]


def test_format_1_opens_whole(app, tmp_path):
    app.open(FIXTURES / "format-1.eigenlab")
    state = app.workspace.state
    assert (app.window.current, app.selected_rows(), len(state.new_rows)) == ("pca", [0, 1, 2], 2)
    assert [column.text(0) for column in state.table.columns] == ["p0", "가", "11.5", "4", "2", "2020"]

    # The last row is excluded, a mean fills the gap, and the scaling is min-max.
    values = np.array([column.values[:11] for column in state.table.columns[2:5]]).T
    values[4, 2] = np.nanmean(values[:, 2])
    expected = np.linalg.eigvalsh(np.cov((values / np.ptp(values, axis=0)).T))[::-1]
    assert_allclose(app.result.model.eigenvalues, expected, rtol=1e-12)
    assert_allclose(expected, [0.18115525, 0.12320952, 0.01388979], atol=1e-8)

    for page in [*PAGES, "pca"]:
        app.go(page)
    app.window.keeper.save_to(tmp_path / "again.eigenlab")
    app.settle()
    assert not app.alert
    assert lost(manifest(FIXTURES / "format-1.eigenlab"), manifest(tmp_path / "again.eigenlab")) == []
