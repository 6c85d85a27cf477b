"""Having a small model answer from a query: which tables it sees, and what it may write."""
