"""What a report says. The window's plots draw its pictures, and gui/export/report.py writes it."""

SUFFIXES = (".html", ".htm", ".pdf")
