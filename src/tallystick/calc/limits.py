"""How much one expression may ask for.

flint holds the GIL and aborts the process when memory runs out. So sizes are bounded before each
operation, which keeps every one short, and the clock is read between operations.
"""

import threading
import time

from tallystick.calc.errors import CalcError

MAX_LENGTH = 100_000
MAX_NESTING = 100
MAX_LIST = 100_000
DEFAULT_DIGITS = 16
MAX_DIGITS = 1_000
MAX_BATCH = 1_000

MAX_BITS = 1 << 18
"""The largest numerator or denominator that is written out: about 79,000 digits."""

MAX_PRECISION = 1 << 14
"""Bits of working precision, about 4,900 digits, beyond which a value counts as uncertain."""

MAX_EXPONENT = 10**15
"""The largest power of ten in a result, positive or negative."""

CPU_SECONDS = 1.0
BATCH_CPU_SECONDS = 3.0


class _Clock(threading.local):
    """The deadline is set at the first costly step, so plain arithmetic never reads the clock."""

    deadline: float | None = None


clock = _Clock()


def check_time() -> None:
    now = time.thread_time()
    if clock.deadline is None:
        clock.deadline = now + CPU_SECONDS
    elif now > clock.deadline:
        raise CalcError("too much work for one expression", "split it up, or use a script")


def out_of_range() -> CalcError:
    return CalcError("number too large or too small", "the limit is 10^(±10^15); try logarithms")


def too_long() -> CalcError:
    return CalcError("expression too long", f"the limit is {MAX_LENGTH:,} characters")


def too_deep() -> CalcError:
    return CalcError("nested too deeply", f"use at most {MAX_NESTING} levels")
