"""The window. It arranges and draws; the mathematics is in the engine."""
