import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.notices import InputError
from engine.teach.lessons.questions import NumericQuestion, agrees, default_tolerance, entries_of, read_number
from engine.teach.lessons.text import LessonText


def hint(typed, expected, accept="exact", percent=False):
    expected = np.array(expected, float)
    question = NumericQuestion(
        "a/1", LessonText("?"), None, {}, expected, default_tolerance(expected), accept, percent, []
    )
    return " ".join(map(str, question.check(typed.split())))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.25", 0.25),
        (" 1/4 ", 0.25),
        ("0,25", 0.25),
        ("0,250", 0.25),
        ("25 %", 0.25),
        ("−3", -3),
        ("－１．５", -1.5),
        ("1,234.5", 1234.5),
        ("1,000,000", 1e6),
        ("2/1,345", 2 / 1345),
        ("sqrt(1,024)*0,5", 16),
        ("1/sqrt(2)", 0.5**0.5),
        ("1.2e-3", 0.0012),
    ],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert read_number(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "every box"), ("six", "not a known"), ("1.5, 2", "one number")],
)
def test_what_is_no_number_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_number(text)


@pytest.mark.parametrize(
    ("typed", "expected", "accept"),
    [
        ("0.69", 0.6932, "exact"),
        ("1,345", 1345, "exact"),
        ("1,345", 1.345, "exact"),
        ("2/1,345", 2 / 1345, "exact"),
        ("40 40", [1, 1], "multiple"),
        ("0.45 0.89", [1, 2], "multiple"),
        ("0.33 1", [1, 3], "multiple"),
        ("85 53", [0.8507, 0.5257], "multiple"),
        ("-2.15", 2.1527, "sign"),
        ("-3 3", [0.7071, -0.7071], "multiple"),
        ("2 6", [6, 2], "any-order"),
        ("1 -2 3 -4", [[1, 2], [3, 4]], "sign"),
    ],
)
def test_what_the_mathematics_allows_is_right(typed, expected, accept):
    assert hint(typed, expected, accept) == ""


@pytest.mark.parametrize(
    ("typed", "expected", "accept", "words"),
    [
        ("-2", 2, "exact", "the sign is not"),
        ("1 3 2 4", [[1, 2], [3, 4]], "exact", "transpose"),
        ("4 3", [3, 4], "exact", "wrong order"),
        ("3 4", [3, -4], "sign", "sign of each entry"),
        ("6 8", [3, 4], "exact", "the length is not"),
        ("40 41", [1, 1], "multiple", "Not yet"),
        ("-100 201", [5**-0.5, -2 * 5**-0.5], "multiple", "Not yet"),
        ("0 0", [1, 1], "multiple", "zero vector"),
        ("85", 0.85, "exact", "percentage"),
        ("9", 3, "exact", "square of the answer"),
        ("0.25", 4, "exact", "upside down"),
        ("0.72", 0.6932, "exact", "Close"),
        ("1 2 3 5", [[1, 2], [3, 4]], "exact", "row 2, column 2"),
        ("0", 0.002, "exact", "Not yet"),
        ("1001", 1000, "exact", "Not yet"),
    ],
)
def test_a_wrong_answer_gets_the_hint_that_fits(typed, expected, accept, words):
    assert words in hint(typed, expected, accept)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("10 -9", "10|-9"),
        ("10,-9", "10|-9"),
        ("-2.15 -0.06", "-2.15|-0.06"),
        ("0.7,0.7", "0.7|0.7"),
        ("(1,2)", "1|2"),
        ("(1,345, −2)", "1,345|−2"),
        ("0,5 1,5", "0,5|1,5"),
        ("1/sqrt(2) 1 - 2", "1/sqrt(2)|1 - 2"),
        ("[[1.71, 0.8], [0.8, 1.17]]", "1.71|0.8|0.8|1.17"),
        ("[[1,2],[3,4]]", "1|2|3|4"),
        ("[1 −2; 3 4]", "1|−2|3|4"),
    ],
)
def test_a_whole_vector_or_matrix_is_split_into_its_entries(text, entries):
    assert entries_of(text, entries.count("|") + 1) == entries.split("|")


@pytest.mark.parametrize("text", ["10 - 9", "0,5", "1,234.5", "2 sqrt(2)", "(1 -2)/3", "25 %", "1 2 3"])
def test_one_number_or_too_many_is_not_split_in_two(text):
    assert entries_of(text, 2) is None


def test_a_whole_number_has_no_tolerance_to_speak_of_and_a_settled_answer_few_decimals():
    whole, rough = (
        NumericQuestion("a/1", LessonText("?"), None, {}, np.array(value), 0.01, "exact", False, [])
        for value in (4 - 1e-15, -0.061534)
    )
    assert (whole.also_accepted, rough.also_accepted, rough.shown) == ("", "within 0.01", "−0.062")


def test_a_percentage_can_have_its_sign_or_not():
    assert hint("85", 85, percent=True) == hint("85%", 85, percent=True) == ""
    assert "as a percentage" in hint("0.85", 85, percent=True)


@given(st.floats(0, 180), st.floats(1e-6, 1e6), st.sampled_from([-1, 1]), st.floats(2, 178))
def test_every_multiple_of_a_direction_is_right_and_no_other_direction_is(degrees, size, sign, turn):
    def direction(angle):
        return np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])

    assert agrees(sign * size * direction(degrees).round(2), direction(degrees), 0.01, "multiple")
    assert not agrees(sign * size * direction(degrees + turn), direction(degrees), 0.01, "multiple")
