"""Writing a result as a file: a table or a chart."""
