"""Finding the tables among the titles, notes and blank rows of a sheet or a text file."""
