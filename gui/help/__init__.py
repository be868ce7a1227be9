"""The help window, behind F1."""
