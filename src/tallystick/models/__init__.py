"""The models that can drive a run. Only these modules know wire formats."""
