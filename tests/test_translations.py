"""The catalogues of translations, against the code that they translate."""

import re
from string import Formatter

import pytest

from setup.translations import TRANSLATED, compiled, marked_calls, read, source_of, templates

each_language = pytest.mark.parametrize("code", TRANSLATED)


def last_form(text):
    return text if isinstance(text, str) else text[-1]


def translations(code):
    """Each English text with its translation. Korean's one plural form translates the English plural."""
    return {last_form(message.id): last_form(message.string) for message in read(code) if message.id}


def fields(template):
    return {part[1:] for part in Formatter().parse(template) if part[1] is not None}


def test_every_template_is_a_literal():
    files = {path.as_posix() for path, _, forms in marked_calls() if forms is None}
    # Only the module that defines the markers passes templates on.
    assert files == {"engine/core/text.py"}


@each_language
def test_the_compiled_catalogue_is_current(code):
    assert source_of(code).with_suffix(".mo").read_bytes() == compiled(read(code))


@each_language
def test_every_text_in_the_code_is_translated(code):
    translated = translations(code)
    missing = {last_form(text) for _, text in templates() if not translated.get(last_form(text))}
    assert not missing, "run `manage.py translate`, fill in the catalogue, and run it again"
    # The compiler leaves out a translation that an editor has marked as doubtful.
    assert not [message.id for message in read(code) if message.id and message.fuzzy]


@each_language
def test_translations_keep_the_fields_and_their_formats(code):
    pairs = translations(code).items()
    assert not [english for english, other in pairs if other and fields(english) != fields(other)]


@each_language
def test_menu_entries_keep_their_keys(code):
    def key(text):
        return re.findall(r"&(\w)", text.upper())

    pairs = translations(code).items()
    assert not [english for english, other in pairs if other and key(english) != key(other)]


def test_no_korean_particle_depends_on_a_value_that_is_filled_in():
    """These particles change with the last sound before them. A percentage always ends in the same one."""
    particle = re.compile(r"[^%]\}[”’]?(은|는|이|가|을|를|과|와|로|으로)(?![가-힣])")
    assert not [korean for korean in translations("ko").values() if particle.search(korean)]
