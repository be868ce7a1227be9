"""Delimited text as a source of rows."""
