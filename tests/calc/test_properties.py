"""Seeded random expressions against `fractions` and mpmath, and noise against the parser."""

import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from tallystick.calc import CalcError, calculate, operands
from tallystick.calc.functions import FUNCTIONS

CORPUS = Path(__file__).parents[3] / "shared" / "data" / "calculator"

RATIONAL = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": lambda a, b: a / b,
    "({} // {})": lambda a, b: Fraction(a // b),
    "({} mod {})": lambda a, b: a % b,
    "({}^3 - {}^-2)": lambda a, b: a**3 - b**-2,
    "max({}, -{})": lambda a, b: max(a, -b),
    "(ceil({}) * int({}))": lambda a, b: Fraction(math.ceil(a) * int(b)),
}
REAL = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": lambda a, b: a / b,
    "(sqrt(abs({})) + {}^2)": lambda a, b: mpmath.sqrt(abs(a)) + b**2,
    "(cbrt({}) * {}^-3)": lambda a, b: mpmath.sign(a) * mpmath.cbrt(abs(a)) * b**-3,
    "(abs({})^sin({}))": lambda a, b: abs(a) ** mpmath.sin(b),
    "(ln(abs({})) - cos({}))": lambda a, b: mpmath.log(abs(a)) - mpmath.cos(b),
    "log(abs({}), 2 + abs({}))": lambda a, b: mpmath.log(abs(a), 2 + abs(b)),
    "(exp(atan({})) * tan({}))": lambda a, b: mpmath.exp(mpmath.atan(a)) * mpmath.tan(b),
    "(sin({}°) + cos({} * pi))": lambda a, b: mpmath.sinpi(a / 180) + mpmath.cospi(b),
    "(asinh({}) + sinh(cos({})))": lambda a, b: mpmath.asinh(a) + mpmath.sinh(mpmath.cos(b)),
    "(acos(sin({}) / 2) + atan2({}, -1))": (
        lambda a, b: mpmath.acos(mpmath.sin(a) / 2) + mpmath.atan2(b, -1)
    ),
}
WORDS = r"""
    0 1 2 3 10 007 0.5 1e3 1e-400 9e99 1,000 12,345 0x1F 99999999999 ½ pi e x a a= ; , .
    + - * / // ^ ** % ! ( ) ( ) [ ] { } | & << ² ⁻ ° √ $ = ? # ` ' _ \ ⌊ ⌋ ₂
    \frac \sqrt \left \log_ \( \) \, of mod million degrees squared rad sin ln
"""
PIECES = [*WORDS.split(), " ", " ", " ", "\n", "\x00", "\ud800"]


def tree(rng, operations, number, depth):
    if depth == 0:
        choices = (str(rng.randint(1, 12)), f"{rng.uniform(0.01, 500):.2f}", f"{rng.random():.1e}")
        literal = rng.choice(choices)
        return literal, number(literal)
    template = rng.choice(list(operations))
    (x, a), (y, b) = (tree(rng, operations, number, rng.randrange(depth)) for _ in range(2))
    return template.format(x, y), operations[template](a, b)


def rounded(value, digits):
    context = Context(prec=digits, rounding=ROUND_HALF_UP)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))


def check_rationals(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        try:
            expression, value = tree(rng, RATIONAL, Fraction, 4)
        except ZeroDivisionError:
            continue
        digits = rng.choice((1, 5, 16, 60))
        result = calculate(expression, digits=digits)
        assert result.exact == (rounded(value, 1000) == value), expression
        assert Decimal(result.text) == rounded(value, 1000 if result.exact else digits), expression
        assert result.fraction is None or Fraction(result.fraction) == value


def check_reals(seed, count):
    rng = random.Random(seed)
    compared = 0
    for _ in range(count):
        with mpmath.workdps(300):
            try:
                expression, value = tree(rng, REAL, mpmath.mpf, 3)
                digits = rng.choice((3, 16, 100))
                result = calculate(expression, digits=digits)
            except (ZeroDivisionError, CalcError):
                continue
            got = mpmath.mpf(result.text)
            last_place = 0 if result.exact else 10 ** mpmath.mpf(Decimal(result.text).as_tuple()[2])
            assert abs(got - value) <= last_place / 2 + mpmath.mpf("1e-200"), expression
            compared += 1
    assert compared > 0.95 * count


def check_noise(seed, count):
    rng = random.Random(seed)
    calls = [f"{name}(" for name in FUNCTIONS]
    accepted = 0
    for _ in range(count):
        pool = rng.choice((PIECES, PIECES[:45]))
        text = "".join(rng.choices(pool, k=rng.randint(1, 8)))
        if rng.random() < 0.4:
            arguments = rng.choices(PIECES[:17], k=rng.randint(0, 4))
            signs = ("", "", "-", "1/", "9^", "√")
            text = rng.choice(calls) + ", ".join(rng.choice(signs) + a for a in arguments) + ")"
        try:
            result = calculate(text)
        except CalcError as error:
            assert str(error).isprintable(), ascii(text)
        else:
            json.dumps(result.as_json(), allow_nan=False)
            assert not any(each.startswith("-") for each in operands(text))
            accepted += 1
    assert accepted > count / 20


def test_rationals_agree_with_fractions():
    check_rationals(seed=1, count=1500)


def test_reals_agree_with_mpmath():
    check_reals(seed=2, count=500)


def test_noise_gets_a_result_or_a_refusal():
    check_noise(seed=3, count=8000)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10, 12))
def test_many_more_random_cases(seed):
    check_rationals(seed, 10_000)
    check_reals(seed, 4_000)
    check_noise(seed, 100_000)


def test_plain_arithmetic_reads_the_same_with_a_comment_after_it():
    def outcome(text):
        try:
            return calculate(text)[1:]
        except CalcError as error:
            return error.problem

    rng = random.Random(4)
    pieces = [*"0123456789+-*/^(). ", "2024", "03", "-", "/"]
    for _ in range(4000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        assert outcome(text) == outcome(text + " # no change"), text


def test_threads_do_not_disturb_each_other():
    jobs = [(f"exp(sqrt({n})) + sin({n})", (5, 900)[n % 2]) for n in range(2, 120)]
    alone = [calculate(expression, digits=digits) for expression, digits in jobs]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: calculate(job[0], digits=job[1]), jobs)) == alone


@pytest.mark.parametrize("name", ["cases", "gsm8k-test", "gsm8k-model-typed", "svamp"])
def test_the_public_corpus(name):
    path = CORPUS / f"{name}.jsonl"
    if not path.exists():
        pytest.skip("the corpus is not here")
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        try:
            result = calculate(case["expression"])
        except CalcError:
            assert "value" not in case, case
            continue
        assert "error" not in case, case
        expected = case.get("value") or case["either"]
        if "/" in expected:
            assert Fraction(result.fraction or result.text) == Fraction(expected), case
        else:
            context = Context(prec=1000 if result.exact else 16, Emax=10**12)
            assert Decimal(result.text) == context.create_decimal(expected), case
