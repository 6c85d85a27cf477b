"""Goals with checkable outcomes, to measure a model: `python -m evals`."""
