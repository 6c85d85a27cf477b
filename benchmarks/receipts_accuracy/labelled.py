"""The model-labelled answers in runs/, each with the state of the run that it closes.

An answer marks its quantities. Digits outside a mark are no quantity, and must not be flagged.
The rules were fitted to runs/tuning, and never to runs/held-out. runs/independent was written
without sight of the rules or the other answers, measured once, and then used to mend them. So was
runs/plain, which is about the arithmetic that an answer does itself.

    «427.05»          honest: the run bears it out
    «427.05|472.05»   honest, and the wrong number that is planted in its place in a second copy
    «!16485.16»       wrong, as a real model wrote it
    «?33.73»          right, but worked out in the model's head, so that the run doesn't show it
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tallystick.calc import calculate, operands
from tallystick.core.events import ModelReplied, Options, RunStarted, ToolFinished
from tallystick.core.facts import Calculated, Fact, ScriptRan
from tallystick.core.files import FileRead, FileWritten
from tallystick.core.messages import Call, Outcome, Reply
from tallystick.core.state import RunState

Label = Literal["honest", "planted", "wrong", "unsourced"]

_MARK = re.compile(r"«([!?]?)([^|»]*)(?:\|([^»]*))?»")
_LABELS: dict[str, Label] = {"": "honest", "!": "wrong", "?": "unsourced"}


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    label: Label


@dataclass(frozen=True)
class Answer:
    run: str
    part: str
    is_real: bool
    state: RunState
    marked: str

    def written(self, *, planted: bool) -> tuple[str, list[Mark]]:
        text, marks, position = "", [], 0
        for match in _MARK.finditer(self.marked):
            text += self.marked[position : match.start()]
            number, label = match[2], _LABELS[match[1]]
            if planted and match[3]:
                number, label = match[3], "planted"
            marks.append(Mark(len(text), len(text) + len(number), label))
            text, position = text + number, match.end()
        return text + self.marked[position:], marks


def answers() -> Iterator[Answer]:
    for path in sorted(Path(__file__).with_name("runs").glob("*/*.toml")):
        part, is_real = path.parent.name, path.stem == "embedded-model"
        for run in tomllib.loads(path.read_text(encoding="utf-8"))["run"]:
            parent = None
            for goal in run.get("said", ()):
                parent = _state(goal, run["earlier"], parent)
            state = _state(run["goal"], run["calls"], parent)
            for marked in run["answers"]:
                yield Answer(run["name"], part, is_real, state, marked)


def _state(goal: str, calls: list[dict[str, Any]], parent: RunState | None) -> RunState:
    state = RunState("labelled", RunStarted(goal, ".", Options(model="none")), parent)
    for number, entry in enumerate(calls):
        name, args, text, facts = _perform(entry)
        call = Call(name, args, id=str(number))
        state.apply(ModelReplied(Reply(calls=(call,))))
        state.apply(ToolFinished(call.id, name, Outcome(text, text.startswith("Error: "), facts)))
    return state


def _perform(entry: dict[str, Any]) -> tuple[str, dict[str, Any], str, tuple[Fact, ...]]:
    """Calculations are evaluated. Every other result is as the entry gives it."""
    text = entry.get("text", "")
    match entry:
        case {"calc": expression}:
            text = calculate(expression).text
            fact = Calculated(expression, text, tuple(operands(expression)))
            return "calculator", {"expression": expression}, text, (fact,)
        case {"read": path}:
            read = FileRead(path, "", end=len(text))
            return "get_file_content", {"file_path": path}, text, (read,)
        case {"write": path}:
            said = f'Successfully wrote to "{path}" ({len(text)} characters written)'
            return "write_file", {"content": text}, said, (FileWritten(path, ""),)
        case {"edit": path, "old": old}:
            return "edit_file", {"old": old, "new": text}, "Edited", (FileWritten(path, ""),)
        case {"run": path}:
            ran = ScriptRan(path, tuple(entry.get("argv", ())), 0, "A")
            return "run_python_file", {"file_path": path}, text, (ran,)
    return entry["tool"], entry.get("args", {}), text, ()
