"""Everything that computes: NumPy and pandas, never Qt."""
