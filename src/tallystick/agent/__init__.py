"""The one loop behind every front end."""
