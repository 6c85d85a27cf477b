"""The routes, by subject. A route's docstring is its description in the OpenAPI document."""
