import pytest

from engine.core.text import set_language


@pytest.fixture(params=["en", "ko"])
def either_language(request):
    set_language(request.param)
    yield request.param
    set_language("en")
