"""A selection that is taken to the PCA."""

from dataclasses import replace

import pytest
from numpy.testing import assert_allclose

from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.present.methods.report import caption
from engine.present.pca.tables import ExportContext
from engine.present.report.method import method_report
from engine.present.report.pca import pca_report
from engine.stats.methods.analysis import run_method
from engine.stats.methods.selection import only_selected
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.scaling import SCALINGS
from tests.engine.stats.methods.cases import (
    PLANTED,
    noise,
    planted,
    recipe_for,
    run,
    with_target,
)


def test_the_pca_of_the_selection_is_the_picture_and_leaves_the_target_out():
    table = with_target(*planted())
    view = run(table, "lasso", penalty=0.5)
    result = analyse(table, only_selected(view.result, recipe_for(table, "lasso", Recipe(components=2))))
    assert list(result.model.features) == PLANTED
    assert_allclose(view.embedding.scores, result.scores(), atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_it_is_the_picture_under_every_scaling(scaling):
    table, recipe = with_target(*planted()), Recipe(scaling=scaling, components=2)
    view = run(table, "correlation", recipe, keep=5)
    result = analyse(table, only_selected(view.result, recipe_for(table, "correlation", recipe)))
    assert_allclose(view.embedding.scores, result.scores(), atol=1e-9)


def test_a_selection_that_cannot_be_scaled_by_rows_has_no_picture_and_says_why():
    view = run(with_target(*planted()), "correlation", Recipe(scaling="snv"), keep=1)
    assert view.embedding is None and "at least two variables" in str(view.picture.tip)


def test_keeping_a_selection_for_the_pca_does_not_flatter_later_scores():
    table = noise(40, 200)
    first = run(table, "genetic")
    narrowed = only_selected(first.result, recipe_for(table, "genetic"))
    assert len(analyse(table, narrowed).model.features) == len(first.selected)
    narrowed = narrowed.changed(method=replace(narrowed.method, name="pls"))
    honest = run_method(table, narrowed)
    assert len(honest.data.features) == 200 and not honest.score.beats_chance
    assert run_method(table, honest.notices[0].remedy.applied_to(narrowed)).score.value > 0.4


def narrowed_by(table, name, recipe=None, **settings):
    recipe = recipe_for(table, name, recipe, **settings)
    return only_selected(run_method(table, recipe), recipe)


def test_whatever_follows_a_selection_for_a_target_says_so_until_the_variables_are_back():
    table = noise(24, 300, groups=2)
    recipe = narrowed_by(table, "correlation")
    result = analyse(table, recipe)
    warning = result.notices[0]
    assert str(warning.what) == "Selecting for y biases this result"
    report = pca_report(ExportContext(result, recipe, 0.95, None, no_progress))
    assert "(Correlation) had first kept 10 of 300. It was made for y" in str(report.sections[1])

    unscored = run(table, "kernel-pca", recipe)
    assert str(unscored.notices[0]) == str(warning) and "biased" in caption(unscored)
    honest = run(table, "variance", recipe)
    assert "had first kept" not in str(method_report(honest).sections[1])
    insisted = run(table, "variance", honest.notices[0].remedy.applied_to(recipe))
    assert len(insisted.data.features) == 10 and str(insisted.notices[0]) == str(warning)

    restored = analyse(table, warning.remedy.applied_to(recipe))
    assert len(restored.model.features) == 300 and "biases" not in " ".join(map(str, restored.notices))


def test_a_second_selection_replaces_the_first_only_if_it_chose_from_all_the_variables():
    table = noise(24, 300, groups=2)
    first = narrowed_by(table, "correlation")
    within = analyse(table, narrowed_by(table, "variance", first, target=None, keep=4))
    assert [str(notice.what) for notice in within.notices[:2]] == [
        "Selecting for y biases this result",
        "6 unselected variables left out",
    ]
    afresh = analyse(table, narrowed_by(table, "variance", first, keep=4))
    assert [str(n.what) for n in afresh.notices if not n.routine] == ["296 unselected variables left out"]
