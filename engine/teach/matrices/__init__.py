"""Linear maps of the plane and of space: expressions, eigen-structure, and the paths that animate them."""
