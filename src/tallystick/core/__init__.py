"""The types and contracts that every other package shares."""
