"""Cross-validation, resampling, and tests against chance."""
