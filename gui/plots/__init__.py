"""The views that draw, all on one pyqtgraph canvas."""
