"""Strict stand-ins, on loopback, for the services that tests cannot reach."""
