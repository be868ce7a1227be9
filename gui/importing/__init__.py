"""Bringing tables in: import options, pasting, joining, and reloading a file that has changed."""
