"""Bringing a text up to date with a run's steps, once they have been done again."""
