"""Which rows of the user's files went into one cell of a query's result."""
