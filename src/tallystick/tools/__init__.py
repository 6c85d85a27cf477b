"""The built-in tools: thin, typed functions whose docstrings speak to the model."""
