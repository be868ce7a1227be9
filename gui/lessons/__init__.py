"""A lesson in the window: its panel, and the stage on which it drives pages of its own."""
