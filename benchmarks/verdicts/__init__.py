"""How often `tally verify` is right about a number after its files have changed."""
