"""From a Table and a Recipe to a complete, scaled matrix."""
