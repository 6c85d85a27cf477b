"""Runs that nobody attends: who drives them, who hears of them, and their log."""
