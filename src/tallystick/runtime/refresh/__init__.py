"""Doing a run's recorded work again on today's files, with no model."""
