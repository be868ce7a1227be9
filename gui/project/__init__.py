"""Saving and opening projects, asking before discarding, and recovery."""
