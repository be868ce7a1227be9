"""The nine lessons: their numbers, their two languages, and what their texts claim."""

import re
import tomllib

import numpy as np
import pytest

from engine.stats.methods.analysis import run_method
from engine.teach.lessons.controls import recipe_of, with_changes
from engine.teach.lessons.formulas import as_array
from engine.teach.lessons.lesson_file import course
from engine.teach.lessons.namespace import Learner
from engine.teach.lessons.questions import ChoiceQuestion, NumericQuestion, TaskQuestion
from engine.teach.lessons.text import unknown_labels
from engine.teach.lessons.variant import make_variant
from tests.support import aligned, reference

TEXT_KEYS = {"title", "summary", "say", "why", "ask", "hint", "text", "also"}
CLASS = [Learner(f"learner {index}", "spring") for index in range(12)]


def questions(lesson, learner=Learner()):  # noqa: B008
    return {q.key: q for step in make_variant(course()[lesson], learner).steps for q in step.questions}


def texts(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if key in TEXT_KEYS:
            yield value
        elif isinstance(value, dict | list):
            yield from texts(value)


def all_texts(lesson):
    return list(texts(tomllib.loads(course()[lesson].path.read_text("utf-8"))))


@pytest.mark.parametrize("lesson", course())
def test_every_text_is_in_both_languages_with_the_same_controls_named(lesson):
    assert not list(unknown_labels(course()[lesson].lesson))
    for text in all_texts(lesson):
        if isinstance(text, str):
            assert not re.search("[a-z]{2}", text), "only mathematics can do without a translation"
            continue
        assert re.search("[가-힣]", text["ko"]) or not re.search("[a-z]{2}", text["ko"]), text
        assert sorted(re.findall(r"\[\[.+?\]\]", text["en"])) == sorted(
            re.findall(r"\[\[.+?\]\]", text["ko"])
        )
        assert len(text["en"]) < 330, "a step is never a wall of text"


@pytest.mark.parametrize("lesson", course())
def test_right_answers_pass_and_each_known_mistake_gets_its_own_hint(lesson, either_language):
    for learner in [Learner(), *CLASS[:3]]:
        for step in make_variant(course()[lesson], learner).steps:
            assert step.questions and step.why
            for question, setup in zip(step.questions, step.setups, strict=False):
                assert bool(re.search("[가-힣]", str(question.ask))) == (either_language == "ko")
                if isinstance(question, TaskQuestion):
                    assert question.check(setup) and not question.check(
                        with_changes(setup, question.solution)
                    )
                elif isinstance(question, ChoiceQuestion):
                    assert [not question.check(i) for i in range(len(question.options))].count(True) == 1
                else:
                    assert not question.check([f"{value:.4g}" for value in question.expected.ravel()])
                    for wrong, hint in question.mistakes if learner == Learner() else ():
                        assert question.check(list(map(str, wrong.ravel()))) == [hint]


@pytest.mark.parametrize("lesson", course())
def test_a_seed_gives_learners_other_numbers_and_each_the_same_ones_again(lesson):
    def answers(learner):
        return tuple(q.answer for q in questions(lesson, learner).values() if isinstance(q, NumericQuestion))

    assert len(set(map(answers, CLASS))) >= 8
    assert answers(Learner("Kim Min-su", "Spring")) == answers(Learner(" kim  min-su", "spring "))
    assert answers(Learner("Kim")) == answers(Learner("Lee"))


def test_the_usual_numbers_are_those_of_the_worked_examples():
    worked = reference("worked_examples")
    five, slip = worked["five_by_three"], worked["first_component_is_a_column"]
    ours = five["pca_zscore_ddof1"]
    known = {
        ("normalise", "min-max/1"): worked["min_max_scaling"]["output"][2],
        ("normalise", "z-score/1"): worked["z_score_scaling"]["output_ddof1"][8],
        ("linear-maps", "function/1"): worked["matrix_times_vector"]["output"],
        ("linear-maps", "matrix/1"): worked["matrix_times_vector"]["matrix"],
        ("eigenvectors", "eigenvalue/1"): worked["eigenpair"]["product"],
        ("eigenvectors", "other/4"): worked["eigenpair"]["all_eigenvalues"],
        ("select-or-extract", "drop/1"): 100
        * worked["axis_aligned_points"]["pca_unscaled"]["explained_variance_ratio"][0],
        ("pca-2d", "covariance/1"): slip["covariance"],
        ("pca-2d", "slip/1"): slip["first_component"],
        ("pca-2d", "slip/3"): slip["variance_along_wrong_vector"],
        ("pca-by-hand", "standardise/1"): ours["standardized"][0],
        ("pca-by-hand", "covariance/1"): ours["covariance"][0][1],
        ("pca-by-hand", "eigen/1"): ours["eigenvalues"][2],
        ("pca-by-hand", "scikit-learn/1"): five["pca_zscore_ddof0"]["eigenvalues"][0],
    }
    for (lesson, key), value in known.items():
        assert questions(lesson)[key].expected == pytest.approx(np.array(value), abs=1e-3), key
    scores = np.array(ours["scores"])[:1, :2]
    assert aligned(questions("pca-by-hand")["project/1"].expected[None], scores) == pytest.approx(scores)
    turned = as_array(make_variant(course()["select-or-extract"], Learner()).tables["turned"])
    assert turned == pytest.approx(np.array(worked["same_points_rotated_45_degrees"]["input"]))


def result_of(lesson, step, learner=Learner(), **changes):  # noqa: B008
    variant = make_variant(course()[lesson], learner)
    setup = next(each for each in variant.steps if each.id == step).setups[-1] | changes
    table = variant.tables[setup["table"]]
    return run_method(table, recipe_of(setup, table))


@pytest.mark.parametrize("learner", [Learner(), CLASS[0]])
def test_lasso_and_the_genetic_search_find_the_planted_variables(learner):
    planted = set(questions("select-or-extract", learner)["lasso/3"].expected - 1)
    for step in ("lasso", "genetic"):
        selected = set(result_of("select-or-extract", step, learner).model.selected)
        assert planted <= selected and len(selected) <= 4


@pytest.mark.parametrize(
    ("width", "apart"), [(0.46, False), (0.5, True), (0.7, True), (1, True), (1.09, False)]
)
def test_the_widths_that_the_task_accepts_separate_the_rings(width, apart):
    first = result_of("pca-fails", "kernel", width=np.array(width)).embedding.scores[:, 0]
    inner, outer = first[:150], first[150:]
    assert (inner.max() < outer.min() or outer.max() < inner.min()) == apart


@pytest.mark.parametrize("width", [0.5, 0.7, 1])
def test_what_parts_the_rings_is_how_many_points_each_is_like(width):
    from sklearn.metrics.pairwise import rbf_kernel

    points = as_array(make_variant(course()["pca-fails"], Learner()).tables["rings"])
    similarity = rbf_kernel(points, gamma=1 / (points.var(axis=0, ddof=1).sum() * width**2)).sum(axis=1)
    first = result_of("pca-fails", "kernel", width=np.array(width)).embedding.scores[:, 0]
    assert (
        similarity[:150].min() > similarity[150:].max() and abs(np.corrcoef(similarity, first)[0, 1]) > 0.95
    )


@pytest.mark.parametrize("learner", [Learner(), *CLASS[:4]])
def test_a_score_has_the_sign_that_the_printed_eigenvector_gives_it(learner):
    for lesson in ("pca-2d", "pca-by-hand"):
        step = next(step for step in make_variant(course()[lesson], learner).steps if step.id == "project")
        row, vectors = (
            np.array(re.findall(r"-?[\d.]+", part.replace("−", "-")), float)
            for part in re.findall(r"\\matrix\{(.+?)\}", step.formula)
        )
        scores = row @ vectors.reshape(len(row), -1)
        assert not step.questions[0].check(list(map(str, scores)))
        assert step.questions[0].check(list(map(str, [-scores[0], *scores[1:]])))


def test_the_key_gives_every_line_on_which_the_hunt_can_end():
    hunt = questions("eigenvectors")["hunt/2"]
    assert (hunt.answer, hunt.also_accepted) == (
        "Input x: (1, 1)",
        "any nonzero multiple of (1, 1) or of (1, −1)",
    )


def test_pls_finds_the_classes_that_the_widest_variable_misses():
    assert result_of("pca-fails", "pls").score.value > 0.9
    assert result_of("pca-fails", "pls", method="variance").score.value < 0.6
