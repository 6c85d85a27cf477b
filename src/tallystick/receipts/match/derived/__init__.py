"""Finding the formula behind a number that the answer works out for itself."""
