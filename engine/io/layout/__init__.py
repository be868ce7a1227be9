"""Finding the table in a source: its titles, header, names and footer."""
