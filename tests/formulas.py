"""Working out the arithmetic that the window shows, as a reader with a calculator would."""

import math
import re


def worked_out(text):
    """`text` is a sum as engine.present.formula.plain writes it."""
    text = re.sub(r"ln ?([0-9.]+)", r"ln(\1)", text.replace(",", "")).replace("^", "**")
    text = text.translate(str.maketrans({"−": "-", "×": "*", "[": "(", "]": ")", "√": "sqrt"}))
    return eval(text, {"sqrt": math.sqrt, "ln": math.log, "exp": math.exp})  # noqa: S307
