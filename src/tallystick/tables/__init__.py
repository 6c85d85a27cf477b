"""Exact SQL on the tables in real files."""
