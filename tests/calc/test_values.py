"""What expressions are worth. The rounded values were checked against mpmath."""

import pytest

from tallystick.calc import calculate
from tests.calc.table import cases


def assert_exact(expression, expected):
    result = calculate(expression)
    assert (result.text, result.exact) == (expected, True)


@cases("""
    5^1+1  ->  6
    47.77 * 80000  ->  3821600
    2^50  ->  1125899906842624
    3.6 * 28 % 25  ->  0.8
    100 / 50%  ->  200
    3,000*4  ->  12000
    LCM(2, 5)  ->  10
""")
def test_what_other_calculators_got_wrong(expression, expected):
    assert_exact(expression, expected)


def test_thirty_years_of_monthly_growth_is_given_whole():
    digits = str(105**360)
    assert_exact("1.05 ** 360", f"{digits[:-720]}.{digits[-720:]}")


@cases("""
    7 - 2 - 1  ->  4
    2 + 5 * 6  ->  32
    48 / 4 / 3  ->  4
    2^2^3  ->  256
    -3^2  ->  -9
    (-3)^2  ->  9
    4^-2  ->  0.0625
    2^-1 * 6  ->  3
    --4 + +1  ->  5
    -9 % 4  ->  3
    9 % -4  ->  -3
    5.5 % 2  ->  1.5
    -9 // 4  ->  -3
    2 + 9 mod 4  ->  3
    0.7 + 0.1  ->  0.8
    1e30 + 1 - 1e30  ->  1
    2^64 + 1  ->  18446744073709551617
    3!^2  ->  36
    2^3!  ->  64
    7!!  ->  105
    6!!  ->  48
    0^0  ->  1
    0^2.5  ->  0
    1 << 4 + 1  ->  32
    0xF0 >> 4 | 0b10000 & 0o77  ->  31
    6 xor 3  ->  5
    3^(10^12) mod 1000  ->  1
    (-1)^(10^100 + 1)  ->  -1
    rate = 5%; 1000 * (1 + rate)^2  ->  1102.5
    a = 2⏎b = a + 1⏎a * b  ->  6
    a = 2⏎-a  ->  -2
    1⏎+ 2⏎- 4  ->  -1
    e = 3; 2e  ->  6
    total = 4 * 5  ->  20
    sum = 4; sum + 1;  ->  5
    xs = [1, 2, 6]; sum(xs) / len(xs)  ->  3
""")
def test_operators_and_variables(expression, expected):
    assert_exact(expression, expected)


@cases("""
    15% of 2847  ->  427.05
    15 percent of 200  ->  30
    200 + 10%  ->  220
    200 - 10%  ->  180
    200 + -10%  ->  180
    200+10%-5%  ->  209
    200 + (10% + 5%)  ->  230
    200 + 10% of 50  ->  205
    200 + 200 * 10%  ->  220
    15% of 200 + 10%  ->  33
    100%-20%  ->  0.8
    7% - 3  ->  -2.93
    7%+3  ->  3.07
    50% x 80  ->  40
    3% + 1.2 * (8% - 3%)  ->  0.09
    1200 * (1 + 6%/12)  ->  1206
    r = 5%; fee = 2%; 1 + r - fee  ->  1.03
    3/4 of 20  ->  15
    $0.50 + 10%  ->  0.55
    5 + 100%  ->  10
    17%(2 + 3)  ->  2
    3%5 + 3%(5) + 3% 5  ->  9
    2^10%(10^9 + 7)  ->  1024
""")
def test_percentages(expression, expected):
    assert_exact(expression, expected)


@cases(r"""
    3x4  ->  12
    2x3x4  ->  24
    5x0x10  ->  0
    3¹/₂ + 2 ¹⁄₄  ->  5.75
    3/4 × 10²  ->  75
    2\left|-3\right| + \left\lvert -1 \right\rvert  ->  7
    1|2|4  ->  7
    a = 30°; sin(90° - a)^2 + sin(pi/2 - a)^2  ->  1.5
    90°/360° * 8 + 1  ->  3
    3 X -4  ->  -12
    1.5x10^3  ->  1500
    x = 5; 2x + 3  ->  13
    x1 = 2; 3x1  ->  6
    MATH.Sqrt(16) + np.abs(-1) + Math.floor(Math.PI)  ->  8
    np.mean(np.array([1, 2]))  ->  1.5
    =SUM(1, 2) + floor(PI())  ->  6
    1_000_000 + 007 + 3. + .25  ->  1000010.25
    1,234,567.89 + 1'000 + 1,00,000  ->  1335567.89
    £1,200 * 2 - £400  ->  2000
    -$5 + 2$  ->  -3
    2.5 million + 3 thousand  ->  2503000
    5 plus 3 times 2 minus 1  ->  10
    10 divided by 4  ->  2.5
    3 squared + 2 cubed + 2 to the power of 4  ->  33
    8 × 3 ÷ 4 − 1  ->  5
    √81 + ∛-27 + ∜16  ->  8
    2√2√8  ->  8
    ³√8 + ⁴√16  ->  4
    5!/(2!3!)  ->  10
    print(60 / 5/2)  ->  6
    1/2/4 ÷ (1/2)  ->  0.25
    2³ + 10⁻²  ->  8.01
    2½ + 1 ¾ + ⅛ + ¹/₄  ->  4.625
    １２＊（３－１）  ->  24
    ٣ + ٤  ->  7
    \frac{1}{4} + \dfrac12 + \frac{\pi}\pi  ->  1.75
    \sqrt[4]{81} \times \sqrt{4} \cdot sqrt[3]{8}  ->  12
    \left(2 + 3\right)^{2} \div 5  ->  5
    $2^{10}$ - 1  ->  1023
    \(2 + 3\) = ?  ->  5
    \(1 + 2\) * 3  ->  9
    \[ \binom{6}{2} + \lfloor 2.5 \rfloor + \lceil 2.5 \rceil \]  ->  20
    \\frac{1}{2}  ->  0.5
    25\% \times \$1{,}000  ->  250
    \boxed{1\,000 + \operatorname{lcm}(2, 3)}  ->  1006
    \log_{2} 8 + \log_3(9) + log₂16 + \ln e + log_e(e)  ->  11
    \sin 30^\circ + \cos^2(45^{\circ})  ->  1
    ||-3| - 5| + \left|-1\right|  ->  3
    `6 * 7` =  ->  42
    ```python⏎6 * 7  # the answer⏎```  ->  42
    2(3 + 4) + (1 + 1)(2 + 2) + (1 + 1)3  ->  28
    [1 + 2] * {3}  ->  9
    12 / 2 * 3(2)  ->  36
    sin(30°) + cos(60 degrees) + sin(pi/2 radians)  ->  2
    sqrt 16 + 9  ->  13
    ln 8 / ln 2  ->  3
""")
def test_what_people_and_models_type(expression, expected):
    assert_exact(expression, expected)


def test_invisible_characters_and_thin_spaces_do_not_matter():
    assert_exact("\ufeff1\u202f234\u00a0+\t1\r\n", "1235")


@cases("""
    sum(100,200,300)  ->  600
    sum((100,200))  ->  300
    mean([85,120,95])  ->  100
    sum([1,200,-300])  ->  -99
    max(1,000, 5)  ->  1000
    sum(1,000, 2,500)  ->  3500
    sum($1,200, $300)  ->  1500
    sqrt(1,024)  ->  32
    round(1,234.567, 2)  ->  1234.57
    round(1,234.567,2)  ->  1234.57
    mean([85,120,95,110])  ->  102.5
    sum(1,000,000)  ->  1000000
    max(12,50,000, 5)  ->  1250000
    sum(1, 2,3)  ->  6
    max(-1,200)  ->  200
    pow(1,100)  ->  1
    sum(range(1,101))  ->  5050
    sum((1,200 + 300) * 2, 1)  ->  3001
""")
def test_a_comma_is_read_the_one_way_that_fits(expression, expected):
    assert_exact(expression, expected)


@cases("""
    round(2.5) + round(-3.5)  ->  -1
    round(1.005, 2)  ->  1.01
    round(1250, -2)  ->  1300
    round(pi, 20)  ->  3.14159265358979323846
    roundup(-1.21, 1) + trunc(1.29, 1)  ->  -0.1
    int(-2.7) + floor(-2.7) + ceil(-2.7) + float(1)  ->  -6
    floor(1000 * e)  ->  2718
    sign(3 - pi) + square(3)  ->  8
    root(32, 5) + cbrt(-8) + isqrt(17)  ->  4
    (-8)^(2/3)  ->  4
    comb(10, 3) + C(4, 2) + perm(5, 2) + P(3, 1) + perm(3)  ->  155
    comb(3, 5) + perm(3, 5)  ->  0
    comb(10^9, 2)  ->  499999999500000000
    gcd(12, 18, 27) + lcm([4, 6])  ->  15
    pow(7, 222, 13)  ->  12
    pow(3, -1, 7)  ->  5
    pow(2, 10, -7)  ->  -5
    mod(-1, 5)  ->  4
    bitand(12, 10) + bitor(12, 10) + xor(12, 10) + bitnot(0) + shl(1, 3) + shr(8, 2)  ->  37
    min(3, pi, 4) + max([1, 2]) + prod(2, 3) + sum()  ->  11
    median(5, 1, 3) + median(1, 2, 3, 10)  ->  5.5
    variance(1, 2, 3) + stdev(1, 3, 5)  ->  3
    np.std([1, 3]) + np.var([1, 5]) + hypot(3, 4)  ->  10
    sum(range(4)) + sum(range(10, 0, -5))  ->  21
    fv(10%, 2, -100)  ->  210
    fv(10%, 2, -100, -1000, 1)  ->  1441
    pv(10%, 2, 0, 121)  ->  -100
    pmt(10%, 2, 210)  ->  -121
    pmt(0, 4, 100)  ->  -25
    npv(10%, 110, 121)  ->  200
    npf.npv(10%, [-100, 110, 121])  ->  100
""")
def test_functions(expression, expected):
    assert_exact(expression, expected)


@cases("""
    sin(pi) + cos(tau)  ->  1
    sin(10^30 * pi)  ->  0
    sqrt(2)^2 - 2  ->  0
    sqrt(12) - 2sqrt(3)  ->  0
    1 / (1 + √2) - √2  ->  -1
    sqrt(1 + pi)^2 - pi  ->  1
    (((1 + √5)/2)^30 - ((1 - √5)/2)^30) / √5  ->  832040
    ((10^20 + 39)^6)^(1/6)  ->  100000000000000000039
    log(1000, 10) + log2(2^1000) + log10(1e-500)  ->  503
    log(6) - log(2) - log(3)  ->  0
    ln(exp(sqrt(2))) - sqrt(2) + exp(ln(5)) + exp(ln(pi)) - pi  ->  5
    exp(5000) + 1 - exp(5000)  ->  1
    expm1(0) + log1p(0) + erf(0) + tanh(0) + asinh(0) + acosh(1) + atanh(0)  ->  0
    cosh(3)^2 - sinh(3)^2  ->  1
    tan(45°) + cot(45°) + sec(60°) + csc(-30°)  ->  2
    tan(15°) + √3  ->  2
    sin(20°) - cos(70°)  ->  0
    degrees(asin(0.5) + acos(-0.5) + atan(√3))  ->  210
    degrees(atan2(1, -1) + atan2(-1, -1) + atan2(1, 0) + atan2(1, 1))  ->  135
    gamma(2.5)^2 / pi + gamma(5)  ->  24.5625
    2^(10^9) / 2^(10^9 - 3)  ->  8
    (7pi) mod pi  ->  0
""")
def test_what_intervals_cannot_settle_is_kept_exact(expression, expected):
    assert_exact(expression, expected)


@cases("""
    2/3  ->  0.6666666666666667
    -1e20/3  ->  -3.333333333333333e19
    1e-9/3  ->  3.333333333333333e-10
    1 - 1/3e20  ->  1.000000000000000
    2π  ->  6.283185307179586
    sin(10^1000)  ->  0.6533597982103699
    sqrt(1e40 + 1) - 1e20  ->  5.000000000000000e-21
    (1 + 1e-30)^1e30  ->  2.718281828459045
    sin(1)^2 + cos(1)^2  ->  1.000000000000000
    1 / (1 - pi)  ->  -0.4669422069242599
    (1 + pi)^10000  ->  4.718632705862120e6171
    gamma(1/3)  ->  2.678938534707748
    pmt(5%/12, 360, 200,000)  ->  -1073.643246024278
    1000!  ->  4.023872600770938e2567
    10000000000!  ->  2.325796205673083e95657055186
    9^9^9  ->  4.281247731757470e369693099
    comb(10^9, 5 * 10^8)  ->  1.163914976893840e301029991
    3^100000 * 3^100000  ->  1.782148676812318e95424
""")
def test_any_other_value_is_correctly_rounded(expression, expected):
    result = calculate(expression)
    assert (result.text, result.exact) == (expected, False)


@pytest.mark.parametrize(
    ("expression", "result", "exact", "fraction"),
    [
        ("10 / 2", 5, True, None),
        ("1 / 4", 0.25, True, None),
        ("-1 / 3", -0.3333333333333333, False, "-1/3"),
        ("2^53", 2**53, True, None),
        ("2^53 + 1", "9007199254740993", True, None),
        ("1e5000", "1e5000", True, None),
        ("1.5e-5000", "1.5e-5000", True, None),
        ("exp(1000)", "1.970071114017047e434", False, None),
        ("exp(-740)", "4.188739880048049e-322", False, None),
    ],
)
def test_result_is_a_json_number_only_where_a_double_will_do(expression, result, exact, fraction):
    got = calculate(expression)
    assert (got.result, type(got.result)) == (result, type(result))
    assert (got.exact, got.fraction) == (exact, fraction)


def test_a_value_is_whole_up_to_a_thousand_digits():
    assert_exact("10^1000 - 1", "9" * 1000)
    assert not calculate("10^1000 + 1").exact


def test_digits_round_only_what_does_not_end():
    assert calculate("1234.5678", digits=3).text == "1234.5678"
    assert calculate("1000 * pi", digits=3).text == "3.14e3"
    assert calculate("1/3", digits=1000).text == "0." + "3" * 1000


@cases("""
    -2^2  ->  a power comes before a sign
    10 % 3  ->  modulo
    -7 mod 3  ->  divisor's sign
    -7 // 2  ->  rounds down
    200 + 10%  ->  200 + 10% is 220
    log(100)  ->  natural
    sin(30)  ->  radians
    asin(1)  ->  radians
    90°  ->  converted to radians
    round(2.5)  ->  away from zero
    int(-2.5)  ->  towards zero
    (-8)^(1/3)  ->  real root
    27^1/3  ->  for a root
    6e8 / 3 * 10^8  ->  divides by b alone
    1,500 * 2  ->  thousands
    round(2,567, 2)  ->  separates thousands
    €1.500 * 2  ->  decimal point
    pow(1,500,2)  ->  separate the items
    12 / 3/4  ->  left to right
    1/2%  ->  half a percent
    0.3(3)  ->  repeating decimal
    (5 & 3) ^ 2  ->  exclusive or
    1 / 2 * 10³  ->  divides by b alone
    sum(100,200)  ->  separate the items
    stdev(1, 2)  ->  sample
    0x10  ->  hexadecimal
    2e  ->  Euler
    2000-10-20  ->  not as a date
    1/3 + pmt(1%, 2, 3)  ->  paid out is negative
""")
def test_a_convention_that_mattered_is_noted(expression, expected):
    (note,) = calculate(expression).notes
    assert expected in note


@pytest.mark.parametrize(
    "expression",
    ["-2^3", "(-2)^2", "200 * 15%", "1 + 5%", "log(8, 2)", "sin(30°)", "degrees(asin(1))"],
)
def test_a_convention_that_changed_nothing_is_not_noted(expression):
    assert calculate(expression).notes == ()
