"""Doing a run's work again, to see whether its numbers still hold."""
