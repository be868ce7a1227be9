"""Turning the rows of a source into columns of numbers and of text."""
