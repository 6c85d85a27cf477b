"""Short ways to write requests and histories."""

from tallystick.core.facts import ScriptRan
from tallystick.core.files import Change, FileRead, FileState
from tallystick.core.history import History
from tallystick.core.messages import Call, FinishedCall, Outcome, Reply, Results, UserTurn
from tallystick.core.model import Request
from tallystick.tools import calculator, files, python, search, tables

TOOLS = {
    tool.name: tool.declaration
    for module in (files, search, python, calculator, tables)
    for tool in module.TOOLS
    if not tool.alias_of
}


def did(tool, result="ok", *, changed=None, exit_code=None, **args):
    call = Call(tool, args)
    changes = (Change(changed, None, FileState("file")),) if changed else ()
    facts = () if exit_code is None else (ScriptRan(args["file_path"], (), exit_code, "none"),)
    if tool == "get_file_content" and not result.startswith("Error: "):
        facts = (FileRead(args["file_path"], "", end=len(result)),)
    outcome = Outcome(result, result.startswith("Error: "), facts, changes=changes)
    return [Reply(calls=(call,)), Results((FinishedCall(call, outcome),))]


def request(goal, *turns, tools=(), **options):
    declared = tuple(TOOLS[tool] if isinstance(tool, str) else tool for tool in tools)
    return Request("unused", declared, History([UserTurn(goal), *turns]), **options)
