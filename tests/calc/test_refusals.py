"""What is refused, and what the refusal says."""

import pytest

from tallystick.calc import CalcError, calculate
from tests.calc.table import cases


def refusal(expression, **options):
    with pytest.raises(CalcError) as caught:
        calculate(expression, **options)
    return str(caught.value)


@cases(r"""
    10 / 0  ->  division by zero at position 4:
    1 + * 3  ->  unexpected character '*' at position 5:
    (1 + 3  ->  expected closing parenthesis at position 7:
    (1 + 3]  ->  expected closing parenthesis at position 7:
    １ ÷ （２ − ２）  ->  division by zero at position 3:
    \frac{1}{2} + \frac{1}{0}  ->  division by zero at position 15:
    age ** 0.23  ->  unknown name 'age' at position 1: put its value in
    sqr(4)  ->  unknown function 'sqr' at position 1: did you mean sqrt?
    1 + 3)  ->  unexpected character ')' at position 6:
    1 +  ->  unexpected end of expression at position 4:
    # nothing  ->  expression cannot be empty:
""")
def test_a_refusal_names_the_problem_the_position_and_a_way_out(expression, expected):
    assert refusal(expression).startswith(expected)


@cases(r"""
    6/2(1+2)  ->  (6 / 2) * (1+2) or 6 / (2 * (1+2))
    1/2pi  ->  (1 / 2) * pi or 1 / (2 * pi)
    30 / 15% of 200  ->  (30 / 15%) * 200 or 30 / (15% * 200)
    1,5 + 2,5  ->  1.5 or [1, 5]
    1,2,3  ->  123 or [1, 2, 3]
    1.234,56  ->  1234.56 or 1.23456
    max(1,234, 5)  ->  1234 or 1, 234
    round(1,234)  ->  1234 or 1, 234
    sum(1,234.5)  ->  1234.5 or 1, 234.5
    max(1,000,2,000)  ->  10002000 or 1, 000, 2, 000
    2 1/2  ->  (2 + 1/2) or 2 * 1/2
    2\frac{1}{2}  ->  (2 + \frac{1}{2}) or 2 * \frac{1}{2}
    7%-3  ->  7 mod -3 or (7%) - 3
    7 % - 3  ->  7 mod -3 or (7%) - 3
    1 + 5% + 3%  ->  (1 + 5%) * (1 + 3%) or 1 + 5% + float(3%)
    1.2 * 5% + 3%  ->  (1.2 * 5%) * (1 + 3%) or 1.2 * 5% + float(3%)
    p = 200; tax = 10%; p + tax  ->  (p) * (1 + tax) or p + float(tax)
    6 ÷ 3/4  ->  (6) / (3/4) or (6) / 3 / 4
    3/4 / 1/2  ->  (3/4) / (1/2) or (3/4) / 1 / 2
    3 of 4  ->  3 * 4 or 3 / 4
    100 * 3 of 4  ->  100 * 3 * 4 or 100 * 3 / 4
    15% (200)  ->  15% * (200) or 15 mod (200)
    15% $200  ->  15% * 200 or 15 mod 200
    0.05 + 2%  ->  (0.05) * (1 + 2%) or 0.05 + float(2%)
    150/120 - 100%  ->  (150/120) * (1 - 100%) or 150/120 - float(100%)
    mean(150,000,250,000)  ->  150000250000 or 150000, 250000
    sum(12,500,13,200)  ->  12500, 13200 or 12, 500, 13, 200
    sum(1,200.50,2,300.75)  ->  1200.50 or 1, 200.50
    sum(1,25,500, 2,50,750)  ->  125500 or 1, 25, 500
    sum(1,5, 2,5)  ->  1.5 or 1, 5
    3×10⁸ / 5×10¹⁴  ->  / (5 * 10¹⁴) or / 5 * 10¹⁴
    sin(90 - 30°)  ->  (90)° - 30° or float(90) - float(30°) for radians
    2|-3| + 1  ->  a * abs(b) or bitor(a, b)
    0xFF ^ 15  ->  pow(0xFF, 15) or xor(0xFF, 15)
    sin pi/2  ->  sin(pi)/2 or sin(pi/2)
    √2π  ->  √(2)π or √(2π)
    sin^-1(0.5)  ->  asin(x) or sin(x)^-1
    tan⁻¹(1)  ->  atan(x) or tan(x)^-1
    log(2)(8)  ->  log(…, 2) or ln(2) * (…)
    e^2pi  ->  e^(2*pi) or e^2*pi
    1/2 million  ->  (1/2) million or 1/(2 million)
    sin(90/2°)  ->  (90/2) ° or 90/(2 °)
    0b101 ^ 0b11  ->  pow(0b101, 0b11) or xor(0b101, 0b11)
    1.5 e-3  ->  1.5 * e or a number like 1.5e-3
""")
def test_what_is_ambiguous_is_refused_with_both_readings(expression, expected):
    message = refusal(expression)
    assert message.startswith("ambiguous")
    assert message.endswith(f": write either {expected}")


@cases(r"""
    2 3  ->  unexpected number '3'
    1.2.3  ->  unexpected number '.3'
    0.333...  ->  unexpected character '.'
    0.(3)  ->  repeating decimal
    5 apples + 3  ->  leave out units
    5 sec + 3  ->  unknown name 'sec'
    5 \text{ kg}  ->  unknown name '\text{ kg}'
    2x + 3  ->  unknown name 'x'
    mean(c(5, 2))  ->  unknown function 'c'
    20% off 50  ->  unknown name 'off'
    5%%  ->  repeated
    3 ± 1  ->  unexpected character '±'
    ① + 1  ->  unexpected character '①'
    2 > 1  ->  comparisons are not supported
    2 + 2 = 5  ->  equations are not solved
    (2 = 2)  ->  equations are not solved
    1 + 1; 2 + 2  ->  more than one expression
    1⏎2  ->  more than one expression
    1, 2  ->  unexpected character ','
    10:30  ->  unexpected character ':'
    2024-03-15 - 2024-01-01  ->  looks like a date
    $5 + €3  ->  mixed currencies
    50¢ + 1  ->  unexpected character '¢'
    ()  ->  empty
    [2] * 3  ->  a list is not a number
    np.mean([1, 2], 0)  ->  takes one list
    round(2.5, ndigits=1)  ->  without names
    floor(7, 5)  ->  it takes 1, and got 2
    max()  ->  it takes 1 or more, and got 0
    \frac 1 20  ->  put each part in braces
    sin(radians(30°))  ->  converted twice
    sin(30° * pi / 180)  ->  converted twice
    sin(30° * (pi / 180))  ->  converted twice
    atan(1) * 180° / pi  ->  converted twice
    sin(30) degrees  ->  as in sin(30°)
    asin(0.5) degrees  ->  degrees(asin(…))
    2.5½  ->  only a whole number takes a fraction
    Log[2, 8]  ->  square brackets
    len(2^100)  ->  takes a list
    frobnicate(7,3)  ->  unknown function 'frobnicate'
    ceil(2.1,1)  ->  it takes 1, and got 2
    max = 2; max(3)  ->  a variable and a function
    __import__('os')  ->  unexpected character
""")
def test_no_token_is_skipped(expression, expected):
    assert expected in refusal(expression)


@cases("""
    1 / (sqrt(2)^2 - 2)  ->  division by zero
    0^-2  ->  division by zero
    0 * (1/0)  ->  division by zero
    1 mod 0  ->  modulo by zero
    pow(2, 2, 0)  ->  modulo by zero
    pow(2, -1, 4)  ->  no modular inverse
    sqrt(3 - pi)  ->  square root of a negative number
    (-4)^0.5  ->  not a real number
    (-4)^pi  ->  not a real number
    log(-1)  ->  logarithm of zero or a negative number
    log(8, 1)  ->  base 1
    tan(270°)  ->  tan is undefined
    asin(1.0000000000000000000001)  ->  not a real number
    acosh(0.5)  ->  not a real number
    atanh(1)  ->  not a real number
    atan2(0, 0)  ->  undefined
    (-1)!  ->  negative
    2.5!  ->  gamma(x + 1)
    gamma(-2)  ->  poles
    gcd(1.5, 3)  ->  whole number
    stdev(1)  ->  two numbers or more
    range(1, 2, 0)  ->  step of 0
    pmt(1%, 2, 3, 4, 5)  ->  0 or 1
""")
def test_what_is_undefined_is_refused(expression, expected):
    assert expected in refusal(expression)


@cases("""
    sin(2)^2 + cos(2)^2 - 1  ->  can't be proved to be 0
    1 / (sin(2)^2 + cos(2)^2 - 1)  ->  can't be proved to be 0
    floor(sin(2)^2 + cos(2)^2)  ->  which way to round
    sin(9^9^9)  ->  the result
""")
def test_what_cannot_be_certified_is_not_guessed(expression, expected):
    message = refusal(expression)
    assert message.startswith("cannot certify")
    assert expected in message


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("9^9^9^9", "too large"),
        ("0.5^1e20", "too small"),
        ("exp(exp(100))", "too large"),
        ("1e99999999999999999999", "too large"),
        ("(100!)!", "too large"),
        ("gamma(1e20 + 1/3)", "too large"),
        ("1 << 10^18", "too large"),
        ("a = 1e900000000000000; a * a", "too large"),
        ("floor(exp(1e6))", "too large to round"),
        ("gcd(2^(10^9), 2)", "too large"),
        ("lcm(3^100000, 5^80000)", "too large"),
        ("pow(3, 2^5000, 2^5000 + 1)", "too large"),
        ("round(1/3, 10^9)", "too many decimal places"),
        ("sum(range(10^12))", "range too large"),
        ("a = range(60000); sum(a, a)", "list too long"),
        ("(" * 100_000, "nested too deeply"),
        ("|" * 100_000, "nested too deeply"),
        ("{1+" * 101, "nested too deeply"),
        ("-" * 50_000 + "1", "nested too deeply"),
        ("a = 1;" + "a = sin(a);" * 300 + "a", "nested too deeply"),
        ("1" * 100_001, "too long"),
        ("½" * 30_000, "too long"),
        ("a = 3^100000 / 7^50000;" + "b = a * (a + 1);" * 5000 + "1", "too much work"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_too_large_is_refused(expression, expected):
    assert expected in refusal(expression)


def test_the_limits_leave_room_for_long_sums_and_deep_brackets():
    assert calculate("+".join(map(str, range(10_001)))).result == 50_005_000
    assert calculate("abs(1+" * 100 + "0" + ")" * 100).result == 100
    assert calculate("+".join(f"sqrt({n})" for n in range(1, 501))).text == "7464.534242051709"


@pytest.mark.parametrize("digits", [0, -1, 1001, 2.5])
def test_digits_must_be_in_range(digits):
    assert refusal("1", digits=digits).startswith("digits must be from 1 to 1000")


def test_a_refusal_cannot_drive_a_terminal():
    assert refusal("1 + \x1b[2J").startswith(r"unexpected character '\x1b' at position 5")
