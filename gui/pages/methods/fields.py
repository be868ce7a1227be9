"""A control for each of the methods' settings."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from math import log2
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from engine.core.text import number, tr
from engine.stats.methods.settings import LEAVE_ONE_OUT, LIMITS, MethodSettings
from gui.widgets.choices import Choice
from gui.widgets.controls import Spinner, described, label, styled
from gui.widgets.layouts import row
from gui.workspace import Workspace

STEPS_PER_DOUBLING = 8


def set_method(workspace: Workspace, step: str, gesture: Hashable = None, **fields: Any) -> None:
    workspace.set_recipe(step, gesture, method=workspace.state.recipe.method.changed(**fields))


@dataclass(frozen=True)
class Field:
    widget: QWidget
    show: Callable[[Any], object]


class NumberBox(QLineEdit):
    """A number within limits. With `optional`, a blank box stands for None."""

    def __init__(self, limits: tuple[float, float], optional: bool, act: Callable[[Any], object]) -> None:
        super().__init__(placeholderText=tr("Automatic") if optional else "", clearButtonEnabled=optional)
        self._limits, self._optional, self._act = limits, optional, act
        self._shown: float | None = None
        self.editingFinished.connect(self._take)
        self.textEdited.connect(self._check)

    def show_value(self, value: float | None) -> None:
        if value != self._shown or not self.isModified():
            self._shown = value
            self.setText("" if value is None else f"{value:.12g}")
            styled(self, "")

    def _typed(self) -> float | None:
        try:
            return float(self.text().replace("−", "-").replace(",", "."))
        except ValueError:
            return None

    def _check(self) -> None:
        typed, (low, high) = self._typed(), self._limits
        styled(self, "" if not self.text() or (typed is not None and low <= typed <= high) else "error")
        if self._optional and not self.text():
            self._act(None)

    def _take(self) -> None:
        """What is out of range goes to the nearest limit; what is no number goes back to what was there."""
        typed, modified = self._typed(), self.isModified()
        self.setModified(False)
        if modified and typed is not None and typed == typed:
            self._act(min(max(typed, self._limits[0]), self._limits[1]))
        self.show_value(self._shown)


class WidthSlider(QWidget):
    """Each notch widens the kernel by the same factor. One drag is one undo step."""

    def __init__(self, workspace: Workspace) -> None:
        name = tr("Width")
        super().__init__(accessibleName=name)
        tip = tr("How far apart rows can be and still count as alike. Very wide is much like ordinary PCA.")
        self.slider = described(QSlider(Qt.Orientation.Horizontal), name, tip)
        self.slider.setPageStep(STEPS_PER_DOUBLING)
        self.slider.setRange(*(round(STEPS_PER_DOUBLING * log2(end)) for end in LIMITS["width"]))
        self._figure = label(look="muted")
        self._figure.setFixedWidth(42)
        self.setLayout(row((self.slider, 1), self._figure, gap=4))
        self._workspace, self._drags = workspace, 0
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderPressed.connect(self._grasp)

    def _grasp(self) -> None:
        self._drags += 1

    def _move(self, notch: int) -> None:
        gesture = ("width", self._drags) if self.slider.isSliderDown() else None
        set_method(self._workspace, tr("width"), gesture, width=2 ** (notch / STEPS_PER_DOUBLING), gamma=None)

    def show_value(self, width: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round(STEPS_PER_DOUBLING * log2(width)))
        self.slider.blockSignals(False)
        self._figure.setText("–" if self._workspace.state.recipe.method.gamma else f"×{number(width, 2)}")


def make_field(workspace: Workspace, method: str, key: str) -> Field:
    if key == "width":
        slider = WidthSlider(workspace)
        return Field(slider, slider.show_value)
    name, tip = _wording(method)[key]

    def act(value: object) -> None:
        set_method(workspace, name.lower(), **{key: value})

    if titles := _options().get(key):
        choice = Choice[Any](name, tip, act, titles)
        return Field(choice, choice.show_value)
    low, high = LIMITS[key]
    optional = getattr(MethodSettings(), key) is None
    if key in ("gamma", "offset", "penalty", "correlation_limit", "size_penalty"):
        box = described(NumberBox((low, high), optional, act), name, tip)
        return Field(box, box.show_value)
    spinner = Spinner(name, tip, lambda count: act(count or None))
    spinner.setSpecialValueText(tr("Automatic") if optional else "")
    spinner.setSingleStep({"rounds": 50, "generations": 10, "population": 10, "permutations": 20}.get(key, 1))
    show = partial(spinner.show_value, low=0 if optional else int(low), high=int(high))
    return Field(spinner, lambda count: show(count or 0))


def _options() -> dict[str, dict[Any, str]]:
    fewest, most = map(int, LIMITS["folds"])
    return {
        "kernel": {"rbf": tr("RBF"), "poly": tr("Polynomial"), "sigmoid": tr("Sigmoid")},
        "centre": {True: tr("Centred"), False: tr("Not centred")},
        "units": {"tanh": tr("Curved (tanh)"), "linear": tr("Linear")},
        "target_kind": {"auto": tr("Automatic"), "number": tr("A number"), "group": tr("Groups")},
        "simplest": {True: tr("Simplest good"), False: tr("Least error")},
        "folds": {count: str(count) for count in range(fewest, most + 1)} | {LEAVE_ONE_OUT: tr("One a row")},
    }


def _wording(method: str) -> dict[str, tuple[str, str]]:
    # A network's units, and the variables that a comparison selects, are not components.
    count = tr("Components") if method == "kernel-pca" else tr("Dimensions")
    return {
        "kernel": (tr("Kernel"), tr("How the likeness of two rows is measured. RBF suits most tables.")),
        "components": (count, tr("How many dimensions the rows are reduced to")),
        "gamma": (tr("Gamma"), tr("The kernel's constant itself, in place of the width")),
        "degree": (tr("Degree"), tr("The power in (gamma · x·y + offset) ^ degree")),
        "offset": (tr("Offset"), tr("The constant that is added to gamma · x·y")),
        "centre": (tr("Centring"), tr("Whether each variable's mean is taken off before the kernel")),
        "pls_components": (tr("Components"), tr("How many components predict the target")),
        "target_kind": (tr("Read it as"), tr("Whether the target's numbers are amounts, or codes of groups")),
        "folds": (tr("Folds"), tr("The rows are split into this many parts, and each is held out in turn")),
        "permutations": (tr("Shuffles"), tr("How often the permutation test shuffles the target")),
        "controls": (tr("Shuffles"), tr("How many shuffled targets every method is also given")),
        "simplest": (
            tr("Choose"),
            tr("The simplest model within one standard error of the least error, or that with the least"),
        ),
        "units": (tr("Units"), tr("Curved units can follow a bend; linear ones find what PCA finds")),
        "hidden": (tr("Layer size"), tr("How many units lie on each side of the bottleneck")),
        "rounds": (tr("Rounds"), tr("How long to train. Raising it goes on from where the training is.")),
        "keep": (tr("Keep"), tr("How many variables to keep at most")),
        "correlation_limit": (
            tr("Limit of |r|"),
            tr("A variable that correlates more than this with one already kept is dropped"),
        ),
        "penalty": (tr("Penalty λ"), tr("The higher it is, the fewer variables remain. Blank is automatic.")),
        "population": (tr("Population"), tr("How many subsets each generation has")),
        "generations": (tr("Generations"), tr("The most to breed; it ends sooner if nothing improves")),
        "size_penalty": (tr("Size penalty"), tr("How much R² a variable must add to be worth keeping")),
    }
