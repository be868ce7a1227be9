"""Finding and parsing the table in delimited text."""
