"""The views that draw, all on one pyqtgraph canvas."""

# pyqtgraph works with whichever Qt binding is loaded first.
import PySide6.QtWidgets  # noqa: F401
