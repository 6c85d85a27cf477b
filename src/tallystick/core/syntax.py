"""Parsing text that may be broken: a script, and the first line of a CSV file."""

import ast
import warnings


def parse_python(code: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def separator_of(header: str) -> str:
    """The likeliest one of delimited text, by its first line alone."""
    return max(",;\t|", key=header.count)
