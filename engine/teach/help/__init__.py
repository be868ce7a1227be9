"""The glossary and the manual, and searching both."""
