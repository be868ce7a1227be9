"""The charts and sentences of a PCA."""
