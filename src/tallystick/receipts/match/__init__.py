"""Finding a quantity in the evidence that a run's tools declared."""
