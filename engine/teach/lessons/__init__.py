"""Lesson files, the checking of answers, and the simulations that lessons use."""
