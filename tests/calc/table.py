"""Cases written one a line, as `expression  ->  expectation`."""

import pytest


def cases(table):
    rows = [line.strip().rsplit("  ->  ", 1) for line in table.strip().splitlines()]
    rows = [(expression.replace("⏎", "\n"), expected) for expression, expected in rows]
    return pytest.mark.parametrize(("expression", "expected"), rows)
