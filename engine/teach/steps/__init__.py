"""A PCA taken apart: its matrices, the arithmetic of each number, and the moving picture."""
