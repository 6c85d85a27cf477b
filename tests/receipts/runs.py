"""Building a run's state by hand, as the loop would have stored it."""

import re

from msgspec.structs import replace

from tallystick.core.events import (
    ModelReplied,
    Options,
    RunStarted,
    RunStopped,
    ToolFinished,
    ToolStarted,
)
from tallystick.core.facts import Calculated, ScriptRan
from tallystick.core.files import Change, FileRead, FileState, FileWritten
from tallystick.core.messages import Call, Outcome, Reply, Usage
from tallystick.core.state import RunState
from tallystick.receipts.trace import trace_run

A_FILE = FileState("file")


def calculated(expression, text):
    operands = tuple(re.findall(r"[0-9]+(?:\.[0-9]+)?", expression))
    outcome = Outcome(text, facts=(Calculated(expression, text, operands),))
    return Call("calculator", {"expression": expression}), outcome, "read"


def read(path, text, **extent):
    fact = FileRead(path, "v", **{"end": len(text)} | extent)
    return Call("get_file_content", {"file_path": path}), Outcome(text, facts=(fact,)), "read"


def wrote(path, content, **args):
    text = f'Successfully wrote to "{path}" ({len(content)} characters written)'
    outcome = Outcome(text, facts=(FileWritten(path, "v"),), changes=(Change(path, None, A_FILE),))
    return Call("write_file", {"file_path": path, "content": content, **args}), outcome, "write"


def edited(path, old, new):
    outcome = Outcome(f'Edited "{path}":\n{new}', facts=(FileWritten(path, "v"),))
    return Call("edit_file", {"file_path": path, "old": old, "new": new}), outcome, "write"


def ran(path, output, *args, changes=(), exit_code=0, sandbox="A", truncated=False):
    fact = ScriptRan(path, args, exit_code, sandbox, truncated)
    outcome = Outcome(f"STDOUT:\n{output}", facts=(fact,), changes=changes)
    return Call("run_python_file", {"file_path": path, "args": list(args)}), outcome, "execute"


def used(name, result, effect="read", **args):
    return Call(name, args), Outcome(result, is_error=result.startswith("Error: ")), effect


def run(*calls, goal="Do it.", answer=None, parent=None, usage=None, workspace="/none", **options):
    started = RunStarted(goal, str(workspace), Options(**{"model": "a-model"} | options))
    state = RunState("run1", started, parent)
    for number, (call, outcome, effect) in enumerate(calls):
        call = replace(call, id=f"{len(state.earlier)}-{number}")
        state.apply(ModelReplied(Reply(calls=(call,))))
        state.apply(ToolStarted(call, effect))
        state.apply(ToolFinished(call.id, call.name, outcome))
    if answer is not None:
        state.apply(ModelReplied(Reply(answer, usage=usage or Usage())))
        state.apply(RunStopped("completed", answer, numbers=trace_run(state, answer)))
    return state


def numbers(answer, *calls, **details):
    return trace_run(run(*calls, **details), answer)


def untraced(answer, *calls, **details):
    return [n.text for n in numbers(answer, *calls, **details) if n.status == "untraced"]


def formula_of(text, answer, *calls, **details):
    number = [each for each in numbers(answer, *calls, **details) if each.text == text][-1]
    return number.source and number.source.detail
