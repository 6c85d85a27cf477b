"""A run as front ends show it: the same shapes from the terminal, HTTP and Python."""
