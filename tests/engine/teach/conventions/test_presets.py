import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from engine.core.recipe import Recipe
from engine.stats.pca.analysis import analyse
from engine.teach.conventions.presets import PRESETS
from tests.support import FIVE_BY_THREE, aligned, correlated, reference, shared, table_of


def under(preset, values):
    return analyse(table_of(values), PRESETS[preset].applied_to(Recipe(components=4)))


def numbers(name, columns):
    return pd.read_csv(shared(f"reference/{name}.csv")).iloc[:, 1 : 1 + columns].to_numpy(float)


def test_scikit_learn_is_reproduced_signs_and_all():
    eigenvalues = under("scikit-learn", FIVE_BY_THREE).model.eigenvalues
    np.testing.assert_allclose(eigenvalues[:2], [3.44953356, 0.20225937], atol=5e-9)
    values = correlated(30, 6)
    result, other = under("scikit-learn", values), PCA(4, svd_solver="full")
    np.testing.assert_allclose(result.scores(), other.fit_transform(StandardScaler().fit_transform(values)))
    np.testing.assert_allclose(result.model.weights[:, :4], other.components_.T)


def test_prcomp_is_reproduced_up_to_its_arbitrary_signs():
    result, r = under("prcomp", numbers("usarrests", 4)), reference("usarrests_prcomp")["scaled"]
    np.testing.assert_allclose(np.sqrt(result.model.eigenvalues), r["sdev"])
    np.testing.assert_allclose(result.scores(), aligned(r["scores"], result.scores()))


def test_factominer_is_reproduced_signs_and_all():
    result, r = under("factominer", numbers("decathlon", 10)), reference("decathlon_factominer")
    np.testing.assert_allclose(result.model.eigenvalues, r["eig"]["eigenvalue"])
    np.testing.assert_allclose(result.scores(range(10)), r["ind"]["coord"])
    np.testing.assert_allclose(result.model.loadings(range(10)), r["var"]["coord"])


def test_spss_style_gives_the_component_matrix_of_psych():
    loadings = under("spss", numbers("decathlon", 10)).model.loadings(range(4))
    np.testing.assert_allclose(loadings, reference("decathlon_psych")["unrotated"]["loadings"])
