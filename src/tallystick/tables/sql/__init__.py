"""Reading and rewriting a query, through the syntax tree that DuckDB gives."""
