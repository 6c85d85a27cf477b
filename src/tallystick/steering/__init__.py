"""Named rules that keep a small model on track, as a wrapper around it."""
