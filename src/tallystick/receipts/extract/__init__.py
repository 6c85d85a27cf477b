"""Finding the quantities in an answer, and the values that each may stand for."""
