import ast

import pytest

from engine.core.expressions import parse_expression
from engine.core.notices import InputError


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("−2 × x^2", "-2 * x ** 2"),
        ('region == "Asia" and not gdp > 1e3', "region == 'Asia' and (not gdp > 1000.0)"),
        ("sum(A[1, 2] @ [now.rate])", "sum(A[1, 2] @ [now.rate])"),
    ],
)
def test_a_formula_is_parsed_as_people_write_it(text, meaning):
    assert ast.unparse(parse_expression(text)) == meaning


@pytest.mark.parametrize(
    "text",
    ["x.mean()", "a.b.c", "f(n=1)", "x[1:2]", "5 << 2", "[x for x in y]", "lambda: 1", "None", "0 and ~x"],
)
def test_python_beyond_the_whitelist_is_refused_wherever_it_stands(text):
    with pytest.raises(InputError, match="has no meaning"):
        parse_expression(text)


@pytest.mark.parametrize(("text", "cause"), [("1 +", "not a complete"), ("1+" * 600 + "1", "too long")])
def test_what_cannot_be_parsed_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_expression(text)
