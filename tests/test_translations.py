"""The catalogues of translations, against the code that they translate."""

import pytest

from setup.translations import TRANSLATED, compiled, marked_calls, read, source_of


def test_every_template_is_a_literal():
    files = {path.as_posix() for path, _, forms in marked_calls() if forms is None}
    # Only the module that defines the markers passes templates on.
    assert files == {"engine/text.py"}


@pytest.mark.parametrize("code", TRANSLATED)
def test_the_compiled_catalogue_is_current(code):
    assert source_of(code).with_suffix(".mo").read_bytes() == compiled(read(code))
