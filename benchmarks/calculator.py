"""The calculator against simpleeval: CPU time per expression, and the cost of the worst inputs.

Run `python -m benchmarks.calculator [FILE.jsonl …]`, with simpleeval installed. Each line of a
file has an `expression`. The default is GSM8K's (OpenAI, MIT), from ../shared/data/calculator.
It exits with 1 if the calculator is the slower of the two, or a worst input passes its limit.
"""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from simpleeval import SimpleEval

from tallystick.calc import CalcError, calculate

DATA = Path(__file__).parents[2] / "shared" / "data" / "calculator"
ROUNDS = 15
WORST = ("10000000000!", "9^9^9^9", "(" * 100_000, "[" * 100_000, "factorial(factorial(100))")
WORST_SECONDS = 0.1
WORST_MEGABYTES = 100


def mean_microseconds(evaluate: Callable[[str], object], expressions: list[str]) -> float:
    started = time.process_time()
    for expression in expressions:
        evaluate(expression)
    return (time.process_time() - started) / len(expressions) * 1e6


def compare(paths: list[Path]) -> bool:
    lines = [line for path in paths for line in path.read_text("utf-8").splitlines()]
    expressions = [json.loads(line)["expression"] for line in lines]
    # One evaluator for every expression is simpleeval's fastest use.
    rivals = {"tallystick": calculate, "simpleeval": SimpleEval().eval}
    rounds = [
        {name: mean_microseconds(evaluate, expressions) for name, evaluate in rivals.items()}
        for _ in range(ROUNDS)
    ]
    medians = {name: statistics.median(each[name] for each in rounds) for name in rivals}
    print(f"{len(expressions)} expressions; mean µs each, the median of {ROUNDS} rounds")
    for name, median in medians.items():
        print(f"  {name:<12}{median:6.2f}")
    return medians["tallystick"] <= medians["simpleeval"]


def worst_inputs() -> bool:
    slowest = 0.0
    for expression in WORST:
        started = time.process_time()
        with suppress(CalcError):
            calculate(expression)
        seconds = time.process_time() - started
        slowest = max(slowest, seconds)
        print(f"  {expression[:26]:<28}{seconds * 1000:6.1f} ms")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    print(f"  peak memory of the process  {peak:6.0f} MB")
    return slowest <= WORST_SECONDS and peak <= WORST_MEGABYTES


def main() -> int:
    paths = [Path(name) for name in sys.argv[1:]] or sorted(DATA.glob("gsm8k-*.jsonl"))
    print("Worst inputs")
    bounded = worst_inputs()
    if not paths:
        print(f"No expressions to compare on: name a file, or put GSM8K's in {DATA}")
        return 2
    return 0 if compare(paths) and bounded else 1


if __name__ == "__main__":
    sys.exit(main())
