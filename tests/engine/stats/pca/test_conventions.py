from numpy.testing import assert_allclose

from engine.core.recipe import Recipe
from engine.present.conventions import conventions, headline
from engine.present.pca.summary import json_fields
from engine.stats.pca.analysis import Stages, analyse
from tests.support import FIVE_BY_THREE, steps, table_of

TABLE = table_of(FIVE_BY_THREE)


def test_the_words_and_the_json_follow_the_recipe():
    recipe = Recipe(
        scaling="snv",
        steps=steps("log"),
        ddof=0,
        covariance_ddof=1,
        sign_rule="largest",
        loadings_are_weights=True,
    )
    result = analyse(TABLE, recipe)
    assert headline(result, recipe).endswith("log, then SNV (n; covariances n-1)")
    stated = " ".join(conventions(result.table, recipe))
    assert all(part in stated for part in ("logarithms", "covariances by n-1", "same numbers", "largest"))
    fields = json_fields(result, recipe)
    assert fields["loadings"] == fields["weights"]
    assert (fields["divisor"], fields["covariance_divisor"]) == ("n", "n-1")


def test_a_flip_turns_weights_and_scores_together_without_a_refit():
    stages = Stages()
    before = analyse(TABLE, Recipe(), stages=stages)
    scores = before.scores()
    after = analyse(TABLE, Recipe().flipping(1).flipping(7), stages=stages)
    assert after.model.eigenvalues is before.model.eigenvalues
    assert_allclose(after.model.weights, before.model.weights * [1, -1, 1])
    assert_allclose(after.scores(), scores * [1, -1])
    assert_allclose(analyse(TABLE, Recipe(), stages=stages).scores(), scores)
