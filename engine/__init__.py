"""Everything that computes: NumPy and pandas, never Qt."""

VERSION = "0.3.0"
