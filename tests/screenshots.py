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

from gui.app import Launch, make_application, open_window
from tests.gui.driver import App, pixel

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
