"""Tracing changes no state, and loads no more than it needs."""

import subprocess
import sys

from tallystick.receipts.trace import trace_run
from tests.receipts.runs import calculated, run

INTEREST = calculated("10000 * 1.05^10", "16288.9462677744140625")
GOAL = "Grow $10000 at 5% for ten years."


def test_tracing_changes_nothing_in_the_state():
    state = run(INTEREST, goal=GOAL)
    assert trace_run(state, "16,289") == trace_run(state, "16,289")
    assert (state.said, state.earlier, len(state.calls)) == ([GOAL], [], 1)


def test_an_answer_with_no_digits_loads_no_tracer_and_none_loads_the_calculator():
    code = (
        "import sys\n"
        "from tests.receipts.runs import numbers\n"
        "numbers('Hello.'); print('tallystick.receipts.tracer' in sys.modules)\n"
        "numbers('It is 4,217.'); print('flint' in sys.modules)"
    )
    root = __file__.rpartition("tests")[0]
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert done.stdout.split() == ["False", "False"]
