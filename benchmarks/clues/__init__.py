"""Fitting the points of the clues by which tracing chooses among formulas."""
