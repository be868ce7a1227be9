import re

import pytest

from engine.teach.help.topics import MANUAL, all_topics, glossary, search


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("eigenvalues", "eigenvalue"),
        ("고유값", "eigenvalue"),
        ("고윳값", "eigenvalue"),
        ("replicates", "replicate"),
        ("imputation", "imputation"),
        ("차원의 저주", "curse"),
        ("Normalization", "normalisation"),
        ("centering", "centring"),
        ("z-score", "standardisation"),
        ("running a lab", "lessons.md#running-a-lab"),
    ],
)
def test_the_topic_that_a_query_names_comes_first(query, key):
    assert search(all_topics(), query)[0].key == key


def test_words_in_the_text_are_found_and_all_of_them_are_needed():
    assert "writing-lessons.md#formulas" in [topic.key for topic in search(all_topics(), "descent_steps")]
    assert search(all_topics(), "descent_steps penguin zebra") == []


def test_every_term_is_in_both_languages_and_its_links_lead_somewhere():
    for term in glossary().values():
        assert re.search("[가-힣]", term.name["ko"]) and re.search("[가-힣]", term.meaning["ko"])
        assert term.name["en"] and term.meaning["en"] and set(term.see) <= set(glossary())


@pytest.mark.parametrize("page", ["lessons.md", "writing-lessons.md"])
def test_the_links_and_pictures_of_the_lecturers_pages_exist(page):
    keys = {topic.key for topic in all_topics()}
    for link in re.findall(r"\]\((?!https)(.+?)\)", (MANUAL / page).read_text("utf-8")):
        assert (page * link.startswith("#") + link) in keys or (MANUAL / link).is_file()
