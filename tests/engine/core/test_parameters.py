import pytest

from engine.core.parameters import ChoiceParameter, IntegerParameter, RealParameter
from engine.core.text import Text

WORDS = Text("Title"), Text("What it does")
FOLDS = IntegerParameter("folds", *WORDS, 5, 2, 20, special={0: ("loo", Text("Leave one out"))})
PENALTY = RealParameter("size_penalty", *WORDS, None, 0, 1)
KERNEL = ChoiceParameter("kernel", *WORDS, "rbf", {"rbf": Text("RBF"), "poly": Text("Polynomial")})


@pytest.mark.parametrize(
    ("parameter", "text", "value"),
    [(FOLDS, "20", 20), (FOLDS, "loo", 0), (PENALTY, "1e-3", 0.001), (KERNEL, "poly", "poly")],
)
def test_typed_values_are_read(parameter, text, value):
    assert parameter.parse(text) == value


@pytest.mark.parametrize(
    ("parameter", "text", "advice"),
    [
        (FOLDS, "21", "from 2 to 20"),
        (FOLDS, "2.5", "whole number"),
        (PENALTY, "nan", "from 0 to 1"),
        (KERNEL, "linear", "one of rbf, poly"),
    ],
)
def test_a_refusal_says_what_would_do(parameter, text, advice):
    with pytest.raises(ValueError, match=advice):
        parameter.parse(text)


def test_saved_values_must_have_the_declared_type_and_range():
    assert PENALTY.accepts(None) and PENALTY.accepts(1) and FOLDS.accepts(0)
    assert not any(map(FOLDS.accepts, [None, 1, 5.0, "5", [5]]))
    assert not any(map(KERNEL.accepts, [None, "linear", ["rbf"]]))


def test_an_absent_value_is_the_default_and_the_option_follows_the_name():
    assert (FOLDS.of({}), FOLDS.of({"folds": 3}), PENALTY.option) == (5, 3, "--size-penalty")
