"""Handing the work on: figures, reports, tables, scripts and projects."""
