"""Following a number down to the rows, lines and scripts that gave it."""
