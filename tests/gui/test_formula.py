from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QImage, QPainter

from engine.core.notices import InputError
from engine.present.formula import parse, plain
from gui.widgets.typesetting import typeset

COMMANDS = [
    rf"\{name} " for name in ("frac", "sqrt", "bar", "hat", "mark", "sum", "matrix", "quad", "newline")
]
TOKENS = st.sampled_from([*COMMANDS, *"{}_^&;,x+=²", "{}", "0 ", "7 ", r"\text{a}"])
FORMULAS = st.recursive(
    TOKENS, lambda inner: st.lists(inner, max_size=5).map("".join) | inner.map("{{{}}}".format), max_leaves=12
)


@settings(max_examples=300)
@given(FORMULAS)
@example(r"\bar{} \hat{{}} \sqrt{} \frac{}{}")
@example(r"\matrix{a; b & c; &}")
@example("x^{" * 18 + "x" + "}" * 18)
def test_whatever_is_accepted_can_be_written_out_and_painted(qapp, formula):
    with suppress(InputError):
        nodes = parse(formula)
        box, picture = typeset(nodes, 10), QImage(40, 40, QImage.Format.Format_RGB32)
        with QPainter(picture) as painter:
            box.paint(painter, 0, 20)
        assert box.width > 0 or not plain(nodes)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (r"\matrix{}", "no entries"),
        (r"\matrix{&;}", "no entries"),
        *[(rf"\mark{{{which}}}{{a}}", "0, 1, 2 or 3") for which in ("", "4", "x", "0.5", "²", "x^2")],
        ("x^}", "unclosed"),
        ("a} + b", "never opened"),
        ("{" * 200 + "}" * 200, "too deeply"),
        (r"\sqrt" * 200 + " x", "too deeply"),
    ],
)
def test_what_cannot_be_typeset_is_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        parse(formula)


def test_the_brackets_of_a_ragged_matrix_go_round_its_longest_row(qapp):
    ragged, full = (typeset(parse(rf"\matrix{{{top}; 1 & 1}}"), 16) for top in ("1", "1 & 1"))
    assert ragged.width == full.width
