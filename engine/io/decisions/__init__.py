"""The steps that follow parsing. Each takes a table and returns one, with a notice of what it decided."""
