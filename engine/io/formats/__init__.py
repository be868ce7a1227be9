"""File formats other than delimited text."""
