"""Matrices, worked steps, other tools' conventions, lessons and help."""
