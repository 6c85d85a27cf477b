"""Receipts on real GPT-4o conversations from τ-bench: how many answers are flagged, and how many
planted slips are caught. Pass the path of `tau-airline.json.gz`.
"""

import argparse
import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tallystick.calc import calculate, operands
from tallystick.core.events import ModelReplied, Options, RunStarted, ToolFinished
from tallystick.core.evidence import Evidence, Span
from tallystick.core.facts import Calculated
from tallystick.core.messages import Call, Outcome, Reply
from tallystick.core.spans import tool_evidence
from tallystick.core.state import RunState
from tallystick.receipts.trace import trace_run

_AMOUNT = re.compile(r"\$[0-9][0-9,]*(?:\.[0-9]+)?(?<!,)")
_SLIPS = 5


def answers(path: Path) -> Iterator[tuple[RunState, str]]:
    """Each turn of the customer starts a run that follows up the one before."""
    data = json.loads(gzip.decompress(path.read_bytes()))
    for conversation in data["conversations"]:
        state, calls = None, {}
        for message in conversation["messages"]:
            if message["role"] == "user":
                started = RunStarted(message["content"], ".", Options(model=""), data["system"])
                state = RunState("", started, state)
            elif state and message["role"] == "tool":
                call = calls[message["tool_call_id"]]
                state.apply(ToolFinished(call.id, call.name, _outcome(call, message["content"])))
            elif state and message.get("tool_calls"):
                calls = {each["id"]: _call(each) for each in message["tool_calls"]}
                state.apply(ModelReplied(Reply(calls=tuple(calls.values()))))
            elif state:
                yield state, message["content"]
                state.apply(ModelReplied(Reply(message["content"])))


def _call(given: dict[str, Any]) -> Call:
    return Call(
        given["function"]["name"], json.loads(given["function"]["arguments"]), id=given["id"]
    )


def _outcome(call: Call, text: str) -> Outcome:
    if text.startswith("Error"):
        return Outcome.failure(text)
    if call.name != "calculate":
        return Outcome(text, evidence=(tool_evidence(call.name, call.args, [Span(0, len(text))]),))
    expression = call.args["expression"]
    fact = Calculated(expression, calculate(expression).text, operands(expression))
    evidence = Evidence("calculation", expression, (Span(0, len(fact.text)),), (), fact.operands)
    return Outcome(fact.text, facts=(fact,), evidence=(evidence,))


def _untraced(state: RunState, answer: str) -> list[tuple[int, int]]:
    numbers = (number for number in trace_run(state, answer) if number.status == "untraced")
    return [(number.start or 0, number.end or 0) for number in numbers]


def _slips(answer: str, amount: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Each amount has a seed of its own, so that a change of verdict elsewhere plants no others."""
    chance = random.Random(f"{answer}{amount.start()}")
    for _ in range(_SLIPS):
        at = chance.choice([n for n in range(*amount.span()) if answer[n].isdigit()])
        other = chance.choice("123456789".replace(answer[at], ""))
        yield at, answer[:at] + other + answer[at + 1 :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--errors", action="store_true", help="print each flagged answer")
    options = parser.parse_args()
    total = flagged = slips = caught = 0
    for state, answer in answers(options.path):
        if not (amounts := list(_AMOUNT.finditer(answer))):
            continue
        flags = _untraced(state, answer)
        total, flagged = total + 1, flagged + bool(flags)
        if flags and options.errors:
            marked = answer
            for start, end in reversed(flags):
                marked = f"{marked[:start]}«{marked[start:end]}»{marked[end:]}"
            print(f"--- answer {total}\n{marked}")
        for amount in (each for each in amounts if (each.start(), each.end()) not in flags):
            for at, slipped in _slips(answer, amount):
                is_caught = any(start <= at < end for start, end in _untraced(state, slipped))
                slips, caught = slips + 1, caught + is_caught
    print(f"{flagged} of {total} answers that name an amount are flagged: {flagged / total:.1%}")
    print(f"{caught} of {slips} amounts with one digit changed are caught: {caught / slips:.1%}")


if __name__ == "__main__":
    main()
