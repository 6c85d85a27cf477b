"""Unattended runs: driving them, passing their events to readers, and logging them."""
