"""Draw the manual's pictures again: python manage.py screenshots [NAME ...]

To add one, write a function here that brings the window to the state to show. It becomes
docs/images/<its name>.png.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from engine.io.origin import Origin
from gui.app import Launch, make_application, open_window
from tests.designs import sensors
from tests.gui.driver import App, cell, pixel
from tests.gui.learner import LessonDriver

ROOT = Path(__file__).resolve().parent.parent
PICTURES = {}


def picture(arrange):
    """`arrange(app)` may return the widget to show, such as a dialog; otherwise it is the window."""
    PICTURES[arrange.__name__.replace("_", "-")] = arrange
    return arrange


@picture
def pca(app):
    app.open_sample("penguins")


def pca_view(app, sample, key):
    app.open_sample(sample)
    app.click(app.pca.tabs.buttons[key])
    return app.pca.view(key)


@picture
def pca_variables(app):
    pca_view(app, "wine", "variables")


@picture
def pca_trust(app):
    pca_view(app, "wine", "trust")


@picture
def pca_outliers(app):
    plot = pca_view(app, "wine", "outliers").plot
    app.click(plot, pixel(plot, *plot.flat[:, plot.flat[0].argmax()]))


@picture
def pca_groups(app):
    app.choose(pca_view(app, "penguins", "groups").group, "Gentoo")


@picture
def pca_time(app):
    with TemporaryDirectory() as folder:
        sensors().to_csv(path := Path(folder) / "plant.csv", index=False)
        app.open(path)
    app.click(app.pca.tabs.buttons["time"])
    view = app.pca.view("time")
    for box, month in ((view.reference.start, "2004-03"), (view.reference.end, "2004-04")):
        app.type(box, month)
        app.keys("Return")
    longest = int(view.list.shown.cells(1).argmax())
    view.list.scrollTo(view.list.model().index(longest, 0))
    app.click(view.list, cell(view.list, longest))


@picture
def matrix(app):
    page = app.go("matrix")
    page.restore(page.Settings().with_vector(0, (-2.0, 1.0)))


@picture
def matrix_globe(app):
    page = app.go("matrix")
    app.choose(page.controls.preset, "Rotation, any axis")
    page.player.seek(1)
    page.view.fit()


@picture
def figure_dialog(app):
    app.open_sample("penguins")
    app.keys("Ctrl+Shift+F")
    return QApplication.activeModalWidget()


@picture
def data(app):
    app.open_sample("iris")
    page = app.go("data")
    app.click(page.table, cell(page.table, 4, 1))
    app.keys("F2")


@picture
def import_options(app):
    text = (
        "Harbour survey, spring\nInstrument: XR-2\n\nstation;site;depth;oxygen;nitrate;turbidity\n"
        ";;m;mg/L;µg/L;NTU\nS01;bay;2,5;8,91;1.204,5;3,1\nS02;bay;4,0;8,42;980,0;n/a\n"
        "S03;sea;18,5;7,15;412,5;0,9\nS04;sea;22,0;-999;388,0;0,7\nS05;river;1,5;9,30;2.310,0;12,4\n"
        "S06;river;1,0;9,12;2.655,5;15,0\n\nSource: made up for this manual\n"
    )
    app.session.options_wanted.emit(Origin(None, pasted=text))
    return QApplication.activeModalWidget()


@picture
def steps(app):
    app.open_sample("five-by-three")
    page = app.go("steps")
    page.restore(page.Settings(step="eigen", cell=("weights", 0, 0)))
    page.view.plot.jump_to(4)


@picture
def steps_find(app):
    app.open_sample("penguins")
    page = app.go("steps")
    page.restore(page.Settings("find", angle=20))


@picture
def prepare(app):
    app.open_sample("spectra")
    page = app.go("prepare")
    app.click(page.preparation.gallery.cards["spectra"].use)
    app.keys("Space", page.preparation.list)


@picture
def scaling(app):
    app.open_sample("wine")
    app.go("prepare")
    app.press("Side by side")


@picture
def conventions(app):
    app.open_sample("five-by-three")
    page = app.go("prepare")
    page.restore(page.Settings("conventions", pasted="[2.15851707 0.09625196]"))


@picture
def methods(app):
    app.open_sample("wine")
    app.click(app.go("methods").picker.buttons["pls"])


@picture
def methods_compare(app):
    app.open_sample("wine")
    app.click(app.go("methods").picker.buttons["compare"])


@picture
def lessons(app):
    learner = LessonDriver(app).open("eigenvectors")
    learner.answer_rightly()
    learner.answer_rightly()
    app.click(learner.panel.step_buttons[2])
    learner.answer_rightly()
    learner.answer_rightly()
    learner.type(1, -1)


def main(names):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = make_application()
    for name in names or PICTURES:
        with TemporaryDirectory() as settings:
            QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
            app = App(open_window(Launch(theme="light", language="en", size=(1366, 768))))
            app.settle()
            shown = PICTURES[name](app) or app.window
            app.settle()
            path = ROOT / "docs" / "images" / f"{name}.png"
            shown.grab().save(str(path))
            app.close()
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
