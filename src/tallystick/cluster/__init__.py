"""Scaling out: services that queue runs in PostgreSQL, and workers that drive them."""
