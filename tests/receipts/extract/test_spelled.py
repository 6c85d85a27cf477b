"""A request may spell its numbers out."""

import pytest

from tallystick.receipts.extract.numbers.spelled import with_digits


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        ("twenty-five", "25"),
        ("a hundred", "100"),
        ("twenty five hundred", "2500"),
        ("two hundred fifty", "250"),
        ("two hundred and forty-one", "241"),
        ("three two hundred", "3, 200"),
        ("three dozen", "36 (3, 12)"),
    ],
)
def test_a_spelled_number_is_read(spelled, expected):
    assert with_digits(f"Add {spelled} eggs") == f"Add {expected} eggs"
