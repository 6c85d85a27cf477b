"""Receipts: where each number of a run came from, and whether it still holds."""
