"""The charts, sentences and scripts of the methods other than PCA."""
