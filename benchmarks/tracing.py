"""CPU time to trace an answer against sources of several kinds and sizes."""

import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable

from tallystick.core.events import ModelReplied, Options, RunStarted, ToolFinished
from tallystick.core.files import FileRead
from tallystick.core.messages import Call, Outcome, Reply
from tallystick.core.state import RunState
from tallystick.receipts.trace import trace_run

Row = Callable[[random.Random, float], str]

_IMPORT = (
    "import time, tallystick.agent.loop\n"
    "from tallystick.core import events, state\n"
    "from tallystick.receipts.trace import trace_run\n"
    "run = state.RunState('', events.RunStarted('Is it 6.25?', '.', events.Options(model='')))\n"
    "began = time.process_time()\n"
    "trace_run(run, 'It is 6.25.')\n"
    "print(time.process_time() - began)"
)
_SIZES = (100_000, 1_000_000, 10_000_000)
# An untraced number is the costly kind, since every source is searched; a short one most of all.
_INVENTED = (
    "$4,819,061.50",
    "216,288.95",
    "731,204",
    "$140,500",
    "-1,250.75",
    "6.4 billion",
    "-23.7%",
    "-57",
    "$31.8M",
    "70,000,000",
)
_ROWS: dict[str, Row] = {
    "sales.csv": lambda r, x: f"2025-03-{r.randint(10, 28)},North,{r.randint(1, 500)},{x:.2f}",
    "dense.csv": lambda r, x: f"{r.randint(0, 999)},{x:.2f},{r.random():.4f},{r.randint(0, 99)}",
    "quoted.csv": lambda r, x: f'INV-{r.randint(1, 99999)},"Acme, Inc.","${x:,.2f}",paid',
    "german.csv": lambda r, x: f"Nord;{r.randint(1, 500)};{x:.2f}".replace(".", ","),
    "rows.jsonl": lambda r, x: json.dumps({"id": r.randint(1, 99999), "total": round(x, 2)}),
    "server.log": lambda r, x: f"09:{r.randint(10, 59)}:07 GET /items 200 bytes={x:.2f}",
    "report.md": lambda r, x: (
        f"The branch took ${x:,.2f} that week, up {r.random() * 30:.1f}% on the one before, "
        f"and the region is on course for {r.random() * 9:.1f} million by the end of the year."
    ),
}


def main() -> None:
    print("ms of CPU, best of 5, for an answer of 10 traced and 10 untraced numbers")
    print(f"{'':<12}" + "".join(f"{f'{size / 1e6:g} MB':>10}" for size in _SIZES))
    for name, row in _ROWS.items():
        print(f"{name:<12}" + "".join(f"{_time(name, row, size):>10.1f}" for size in _SIZES))
    steps = _time("report.md", _ROWS["report.md"], 200_000, read=2_000)
    print(f"\n100 steps with results of 2 KB: {steps:.1f} ms")
    print(f"The first number of a process, which loads the tracer: {_import_time():.1f} ms")


def _import_time() -> float:
    command = [sys.executable, "-c", _IMPORT]
    return min(float(subprocess.check_output(command)) for _ in range(5)) * 1000


def _time(name: str, row: Row, size: int, read: int = 10_000) -> float:
    chance = random.Random(1)
    state = RunState("bench", RunStarted("Summarise it.", ".", Options(model="none")))
    amounts = []
    for page in range(size // read):
        text = ""
        while len(text) < read:
            amounts.append(chance.uniform(1, 90_000))
            text += row(chance, amounts[-1]) + "\n"
        call = Call("get_file_content", {"file_path": name}, id=str(page))
        state.apply(ModelReplied(Reply(calls=(call,))))
        outcome = Outcome(text, facts=(FileRead(name, ""),))
        state.apply(ToolFinished(call.id, call.name, outcome))
    honest = [f"${amount:,.2f}" for amount in chance.sample(amounts, 10)]
    answer = " ".join(f"One was {claim}." for claim in (*honest, *_INVENTED))
    times = []
    for _ in range(5):
        # A run meets its numbers once, so no search may be left compiled from the last round.
        re.purge()
        began = time.process_time()
        numbers = trace_run(state, answer)
        times.append(time.process_time() - began)
        # A round invention may be the sum of two of its neighbours by chance.
        assert [bool(number.source) for number in numbers[:10]] == [True] * 10
        assert sum(number.source is None for number in numbers[10:]) >= 9
    return min(times) * 1000


if __name__ == "__main__":
    main()
