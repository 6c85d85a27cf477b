"""Telling a row of totals from a row of data."""
