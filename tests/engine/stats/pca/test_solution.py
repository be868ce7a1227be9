"""Rotated and named components, from the fit to the files."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe, Role, RowSet
from engine.io.project.file import Project, open_project, save_project
from engine.io.reader import read_table
from engine.present.export.bundle import PcaBundle
from engine.present.pca.biplot import BiplotOptions, SupplementaryChoice, biplot
from engine.present.pca.marks import Marks
from engine.present.pca.summary import json_fields
from engine.present.pca.tables import ExportContext
from engine.present.pca.variables import correlation_circle
from engine.stats.pca.analysis import analyse
from engine.stats.pca.solution import Solution, with_name
from engine.stats.prepare.variables import roles_for_names
from tests.support import reference, shared, table_of


def two_traits():
    """Five items measure one trait, and four another that correlates with it."""
    random = np.random.default_rng(0)
    traits = random.normal(size=(200, 2)) @ [[1, 0.4], [0, 1]]
    return table_of(np.repeat(traits, [5, 4], axis=1) + 0.6 * random.normal(size=(200, 9)))


def named(table, recipe, *names):
    for component, name in enumerate(names):
        recipe = with_name(recipe, analyse(table, recipe).model, component, name)
    return recipe


def shown_names(table, recipe):
    return list(map(Solution(analyse(table, recipe).model).name, range(2)))


def test_oblimin_matches_gparotation_on_the_decathlon():
    table, r = read_table(shared("reference/decathlon.csv")), reference("decathlon_oblimin")
    recipe = Recipe(roles=roles_for_names(table, r["variables"]), components=3, rotation="oblimin")
    result = analyse(table, recipe)
    pattern = Solution(result.model).loadings(range(3))
    matching = np.linalg.lstsq(pattern, r["pattern"])[0].round()
    assert_allclose(pattern @ matching, r["pattern"], atol=1e-4)
    scores = matching.T @ Solution(result.model).scores(result, range(3))
    assert_allclose(np.cov(scores), r["component_correlations"], atol=1e-4)


def test_the_plot_places_new_rows_arrows_and_limits_in_the_rotated_space():
    table, recipe = two_traits(), Recipe(components=2, rotation="oblimin")
    result = analyse(table, recipe)
    cloud = biplot(
        result, recipe, BiplotOptions((0, 1), Marks(), None, "weights", True, SupplementaryChoice(table))
    )
    assert_allclose(np.cov(cloud.points), result.model.rotation.correlations)
    assert_allclose(cloud.overlays[0].points, cloud.points, atol=1e-10)
    tips = np.abs(cloud.arrows.tips)
    assert (tips.min(axis=0) < 0.2 * tips.max(axis=0)).all()
    for outline in (cloud.outlines[0], correlation_circle(result, recipe, (0, 1), None).outlines[0]):
        distances = (outline.corners * np.linalg.solve(np.cov(cloud.points), outline.corners)).sum(axis=0)
        assert_allclose(distances, distances[0])


def test_a_name_follows_its_component_or_is_reported_unused():
    table = two_traits()
    recipe = named(table, Recipe(components=2, rotation="varimax"), "Warmth", "Order")
    for same in (recipe.changed(rotation="oblimin"), recipe.flipping(0, True), recipe.flipping(0)):
        assert shown_names(table, same) == ["RC1: Warmth", "RC2: Order"]
    fewer = recipe.with_roles({column.id: Role.IGNORED for column in table.columns[:2]})
    assert shown_names(table, fewer) == ["RC1: Order", "RC2: Warmth"]
    assert shown_names(table, recipe.changed(rotation="")) == ["PC1", "PC2"]
    merged = analyse(table, recipe.changed(components=1))
    assert not merged.model.names and any("“Warmth” is not in use" in str(each) for each in merged.notices)


def test_a_project_keeps_the_rotation_and_the_names(tmp_path):
    table = two_traits()
    recipe = named(table, Recipe(components=2, rotation="oblimin", flipped_rotated=(1,)), "따뜻함", "<b>")
    save_project(Project(table, recipe), tmp_path / "a.eigenlab")
    project = open_project(tmp_path / "a.eigenlab")
    assert project.recipe == recipe
    assert shown_names(project.table, project.recipe) == ["RC1: 따뜻함", "RC2: <b>"]


@pytest.mark.parametrize("rotation", ["varimax", "oblimin"])
def test_the_script_the_tables_and_the_json_agree(rotation, tmp_path, monkeypatch):
    table = two_traits()
    recipe = Recipe(components=3, rotation=rotation, flipped_rotated=(0,), excluded=RowSet(table.row_ids[:2]))
    recipe = named(table, recipe, """=a'"{b}, c""")
    result, names = analyse(table, recipe), [f"{rotation}_scores", f"{rotation}_loadings", "scores"]
    for path, write in (
        PcaBundle(ExportContext(result, recipe)).files(names, tmp_path, script=True)[0].items()
    ):
        write(path)
    monkeypatch.chdir(tmp_path)
    exported = {name: pd.read_csv(f"{name}.csv") for name in names}
    runpy.run_path("analysis.py")
    for name, frame in exported.items():
        pd.testing.assert_frame_equal(pd.read_csv(f"{name}.csv"), frame, atol=1e-5)
    assert list(exported["scores"]) == ["PC1", "PC2", "PC3"]
    fields = json.loads(json.dumps(json_fields(result, recipe)))["rotation"]
    assert_allclose(exported[f"{rotation}_loadings"][fields["names"]].T, fields["loadings"])


def test_format_1_keeps_its_varimax():
    fixtures = Path(__file__).parents[3] / "fixtures"
    assert open_project(fixtures / "format-1-settings.eigenlab").recipe.rotation == "varimax"
    assert open_project(fixtures / "format-1.eigenlab").recipe.rotation == ""
