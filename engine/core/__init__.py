"""The values that every layer shares: Table, Recipe, Notice, Text and progress."""
