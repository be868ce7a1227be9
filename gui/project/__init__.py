"""Keeping the user's work: saving and opening projects, asking before discarding, and recovery."""
