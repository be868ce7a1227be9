"""Takes a lesson in the real window: types the answers, and does the tasks with the pages' own controls."""

from math import cos, log2, radians, sin

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QSlider

from engine.stats.prepare.scaling import SCALINGS
from engine.teach.lessons.questions import ChoiceQuestion, TaskQuestion
from tests.gui.driver import pixel
from tests.support import SAMPLE_FILES


class LessonDriver:
    """Acts as a learner on the Lessons page."""

    def __init__(self, app):
        self.app, self.lessons = app, app.go("lessons")
        self.catalogue, self.panel, self.stage = (
            self.lessons.catalogue,
            self.lessons.panel,
            self.lessons.stage,
        )

    @property
    def page(self):
        return self.stage.current

    @property
    def question(self):
        return self.panel.card.question if self.panel.card else None

    @property
    def hint(self):
        return self.panel.card.hint.text() if self.panel.card.hint.isVisible() else ""

    def open(self, key, step=None):
        self.app.click(self.catalogue.tiles[key])
        if step:
            ids = [each.id for each in self.panel.attempt.variant.steps]
            self.app.click(self.panel.step_buttons[ids.index(step)])
        return self

    def go_on(self):
        self.app.click(self.panel.next if self.panel.next.isVisible() else self.panel.finish)

    def type(self, *texts):
        for box, text in zip(self.panel.card.boxes, texts, strict=True):
            box.selectAll()
            QTest.keyClicks(box, str(text))
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.app.settle()

    def answer_wrongly(self):
        card, question = self.panel.card, self.question
        if isinstance(question, ChoiceQuestion):
            self.app.click(next(made for i, made in enumerate(card.options) if i not in question.right))
        elif isinstance(question, TaskQuestion):
            self.app.click(card.check)
        else:
            wrong = (
                question.mistakes[0][0]
                if question.mistakes
                else np.arange(question.expected.size) ** 2 * 31 + 77
            )
            self.type(*np.ravel(wrong))

    def answer_rightly(self):
        question = self.question
        if isinstance(question, ChoiceQuestion):
            self.app.click(self.panel.card.options[question.right[0]])
        elif isinstance(question, TaskQuestion):
            for control, value in question.solution.items():
                if control != "play" and self.question is question:
                    getattr(self, f"set_{control}")(value)
            if self.question is question:
                self.app.click(self.panel.card.check)
            self.app.settle()
        else:
            self.type(*(f"{value:.4g}" for value in question.expected.ravel()))

    def slide(self, slider, notch):
        assert slider.isVisible() and slider.isEnabled()
        QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=_place_of(slider, notch))
        for _ in range(abs(notch - slider.value())):
            QTest.keyClick(slider, Qt.Key.Key_Right if notch > slider.value() else Qt.Key.Key_Left)
        self.app.settle()

    def enter(self, box, numbers):
        self.app.type(box, ", ".join(f"{value:g}" for value in np.ravel(numbers)))
        self.app.keys("Return", box)

    def set_scaling(self, key):
        title = str(SCALINGS[key].title)
        shown = [box for box in self.page.findChildren(QComboBox) if box.isVisible()]
        self.app.choose(next(box for box in shown if box.findText(title) >= 0), title)

    def set_view(self, view):
        self.app.click(self.page.mode.buttons[view])

    def set_rate(self, rate):
        self.slide(self.page.rate_slider, int(np.abs(self.page.rate_slider.stops - rate).argmin()))

    def set_dimensions(self, count):
        if hasattr(self.page, "controls"):
            self.app.click(self.page.controls.dimensions.buttons[int(count)])
        else:
            self.slide(self.page.slider, self.page.slider.stops.index(count))

    def set_noise(self, count):
        self.slide(self.page.slider, int(count))

    def set_own_table(self, wanted):
        self.app.click(self.page.open)
        self.app.pick_file(SAMPLE_FILES / "iris.csv")

    def set_matrix(self, matrix):
        for place, value in np.ndenumerate(matrix):
            self.enter(self.page.controls.editor.boxes[place], value)

    def set_vectors(self, vectors):
        self.enter(self.page.controls.vectors.entries[len(vectors) - 1], vectors[-1])

    def set_probe(self, probe):
        if len(probe) == 3:
            self.enter(self.page.controls.vectors.probe, probe)
        else:
            start, view = np.array(self.page.settings.probe), self.page.view
            self.app.drag(view, [pixel(view, *point) for point in (start, (start + probe) / 2, probe)])

    def set_angle(self, degrees):
        plot = self.page.view.plot
        reach = 0.8 * plot.frame.top
        self.app.click(plot, pixel(plot, reach * cos(radians(degrees)), reach * sin(radians(degrees))))

    def set_step(self, step):
        self.app.click(self.page.view.steps.buttons[step])

    def set_components(self, count):
        self.enter(self.page.view.kept, count)

    def set_tool(self, tool):
        self.app.click(self.page.tools.buttons[tool])

    def set_method(self, name):
        self.app.click(self.page.picker.buttons[name])

    def set_width(self, width):
        self.slide(self.page.controls.fields["width"].widget.findChild(QSlider), round(8 * log2(width)))


def _place_of(slider, notch):
    share = (notch - slider.minimum()) / (slider.maximum() - slider.minimum())
    return QPoint(round(7 + share * (slider.width() - 14)), slider.height() // 2)
