"""Bringing a text up to date with a run's calls, once they have been made again."""
