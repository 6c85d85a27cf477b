"""The numbers that need no source: counts that a run plainly shows, and constants."""
