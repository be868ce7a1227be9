"""From starting the process to a usable window, against an empty pyqtgraph window."""

from functools import partial

from tests.benchmarks.tools import compare, python

SHOWN = "application.processEvents(); window.repaint(); import os; os._exit(0)"
OURS = f"""
import main
from gui.app import Launch, make_application, open_window
launch = Launch(**vars(main.window_parser().parse_args(["--size", "1366x768"])))
application = make_application()
window = open_window(launch)
{SHOWN}"""
EMPTY = f"""
import PySide6.QtWidgets, pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.resize(1366, 768)
window.show()
{SHOWN}"""


def measure():
    yield compare("launch to a usable window", partial(python, "-c", OURS), partial(python, "-c", EMPTY), 1.3)
