"""What a report says, and the sentences and charts that it shares with the window."""

import re
from dataclasses import replace

import numpy as np
import pytest

from engine.core.edit_log import EditLog
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.reshaping import with_column
from engine.present.pca.groups import silhouette_chart, silhouette_summary
from engine.present.pca.summary import contrast_sentences
from engine.present.pca.tables import ExportContext
from engine.present.report.document import as_html
from engine.present.report.pca import pca_report
from engine.stats.pca.analysis import analyse
from engine.stats.pca.groups import clusters, silhouettes
from engine.stats.prepare.steps import apply_table_steps
from tests.support import correlated, read_text, steps, table_of


def report(table, recipe, **options):
    return pca_report(ExportContext(analyse(apply_table_steps(table, recipe), recipe), recipe), **options)


def text_of(document):
    return as_html(document, [""] * len(document.pictures))


def blocks_of(document, title):
    return next(section.blocks for section in document.sections if section.title == title)


def blobs():
    """Of 40, 30 and 20 rows. The second is high in x1, and the third in x2."""
    centres = np.repeat([[0, 0, 0], [20, 0, 0], [0, 20, 0]], [40, 30, 20], axis=0)
    return centres + np.random.default_rng(0).normal(size=centres.shape)


@pytest.mark.parametrize(
    ("loadings", "sentence"),
    [
        ([0.5, -0.8, 0.1, 0.7, 0, 0], "PC1 contrasts d, a (high) with b (low)."),
        ([0.9, -0.44, 0.45, 0, 0, 0], "PC1 rises with a, c."),
        ([-0.6, -0.9, 0.2, 0, 0, 0], "PC1 falls with b, a."),
        ([0.5, 0.6, 0.7, 0.8, 0.9, 1], "PC1 rises with f, e, d, c and 2 more."),
    ],
)
def test_a_sentence_names_the_variables_with_half_the_largest_loading(loadings, sentence):
    assert contrast_sentences("abcdef", ["PC1"], np.array([loadings]).T) == [sentence]


def test_the_silhouette_finds_three_clusters():
    widths = silhouettes(analyse(table_of(blobs()), Recipe(scaling="center", components=2)), 0)
    chart = silhouette_chart(widths, 4)
    assert chart.series[0].x[chart.series[0].y.argmax()] == 3 and chart.reference.x == 4
    assert "suggests 3" in silhouette_summary(widths) and "weak" not in silhouette_summary(widths)


@pytest.mark.parametrize(("rows", "kept"), [(200, 1), (200, 2), (15, 2), (200, 4)])
def test_the_silhouette_of_noise_is_weak(rows, kept):
    noise = table_of(np.random.default_rng(1).normal(size=(rows, 5)))
    assert "weak" in silhouette_summary(silhouettes(analyse(noise, Recipe(components=kept)), 0))


def test_only_the_kept_components_are_discussed():
    table = with_column(
        table_of(correlated(60, 8)), "batch", clusters(analyse(table_of(correlated(60, 8)), Recipe()), 2, 0)
    )
    document = report(table, Recipe(components=2))
    assert set(re.findall(r"PC\d+", text_of(document))) == {"PC1", "PC2"}
    assert blocks_of(document, "Components against other columns")[0].chart.columns == ["PC1", "PC2"]


def test_cluster_profiles_give_sizes_and_means():
    values, recipe = blobs(), Recipe(scaling="center", components=2)
    _, sentences, means, *_ = blocks_of(report(table_of(values), recipe, clusters=3), "Cluster profiles")
    cells = {
        means.cell(row, 0)[0]: [float(means.cell(row, j)[0].replace("−", "-")) for j in range(1, 5)]
        for row in range(len(means))
    }
    assert cells["Rows"] == [40, 30, 20, 90]
    assert cells["x1"] == pytest.approx(
        [part[:, 0].mean() for part in (*np.split(values, [40, 70]), values)], rel=1e-3
    )
    assert "most in x1 (+2.1 SD)" in sentences.items[1] and "x3" not in sentences.items[1]


def test_clusters_of_an_earlier_fit_are_not_passed_off_as_this_one():
    table, recipe = table_of(correlated(60, 5, rank=3)), Recipe(components=3)
    table = with_column(table, "k-means 4", clusters(analyse(table, recipe), 4, 0))
    assert "K-means on 3 kept" in text_of(report(table, recipe))
    later = text_of(report(table, recipe.changed(components=1)))
    assert "K-means on" not in later and "other rows or settings" in later


def test_every_step_is_listed_in_the_order_taken():
    values = np.exp(correlated(60, 5, rank=1, noise=0.1) / 4)
    values[[5, 9], 1] = np.nan
    table = replace(table_of(values), edit_log=EditLog(60, {1: RowSet(np.array([3]))}))
    recipe = Recipe(
        steps=steps("log", "filter=x1 > 0"),
        excluded=RowSet(np.array([0])),
        missing="iterative",
        rotation="varimax",
    )
    listed = blocks_of(report(table, recipe, clusters=2), "Steps taken")[0].items
    expected = [
        "edited by hand",
        "x1 > 0",
        "excluded by hand",
        "logarithm",
        "imputed",
        "x2 [0, ",
        "standard deviation",
        "Principal components",
        "kept",
        "varimax",
        "K-means",
    ]
    assert len(listed) == len(expected)
    assert all(words in step for words, step in zip(expected, listed, strict=True)), listed


def test_a_step_on_an_ignored_column_is_listed_without_its_details():
    rows = (f"{a},{b},{c},{'Busan' if n % 3 else 'Seoul'}" for n, (a, b, c) in enumerate(correlated(30, 3)))
    table = read_text("\n".join(["a,b,c,clinic", *rows]))
    recipe = Recipe(steps=steps('filter=clinic == "Busan"'))
    assert "Busan" in blocks_of(report(table, recipe), "Steps taken")[0].items[0]
    document = report(table, recipe.with_roles({4: Role.IGNORED}))
    assert "withheld" in blocks_of(document, "Steps taken")[0].items[0]
    assert not re.search("clinic|Busan", text_of(document))
