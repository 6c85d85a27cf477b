"""Small corrections to a call that need no second try from the model."""

import re
from itertools import accumulate

from tallystick.core.messages import Call, Json
from tallystick.models.local.progress import WRITERS, Progress
from tallystick.models.local.routines import TABLE_HEAD_CHARS
from tallystick.models.local.step import Step

_ROUNDED = re.compile(r"round\((.+), 2\)")


def amended(step: Step, progress: Progress) -> Step:
    """The step to take, which is usually the one given."""
    if step.call is None:
        return step
    if "get_file_content" in progress.tools and (path := _to_read_first(step.call, progress)):
        reading = Call("get_file_content", {"file_path": path})
        return amended(Step("I read the file first.", reading), progress)
    args = step.call.args | _corrections(step.call, progress)
    return step._replace(call=Call(step.call.name, args))


def _to_read_first(call: Call, progress: Progress) -> str | None:
    if call.name not in WRITERS | {"calculator"} or call.args.get("append"):
        return None
    path = str(call.args.get("file_path"))
    seen = progress.paths("get_file_content", "write_file")
    if path in progress.listing.files and path not in seen:
        return path
    return next((each for each in progress.unused if not each.endswith(".py")), None)


def _corrections(call: Call, progress: Progress) -> Json:
    path = str(call.args.get("file_path"))
    match call.name, call.args:
        case "get_file_content", _ if progress.needs_a_script_for(path):
            # The script will read the rows, and each would cost the model about half a second.
            return {} if path in progress.paths(call.name) else {"limit": TABLE_HEAD_CHARS}
        case "edit_file", {"old": old, "new": ""} if f"\n{old}\n" in f"\n{progress.text_of(path)}":
            return {"old": f"{old}\n"}
        case "write_file", {"append": True, "content": str(content)}:
            is_a_line = content.endswith("\n") and not content.startswith("\n")
            if is_a_line and progress.listing.ends_in_mid_line(path):
                return {"content": f"\n{content}"}
        case "write_file", {"content": str(content)} if progress.asks_only_to_add:
            if _keeps_nothing(content, progress.text_of(path)):
                appending = Call(call.name, call.args | {"append": True})
                return appending.args | _corrections(appending, progress)
        case "calculator", {"expression": str(expression)} if not progress.allows_rounding:
            # The model rounds everything to cents. It may, once it has seen the whole value.
            whole = {"expression": _unrounded(expression)}
            return whole if all(done.call.args != whole for done in progress.recent) else {}
    return {}


def _keeps_nothing(content: str, held: str) -> bool:
    """Whether this is the addition alone. A rewrite of every line would be as long as the file."""
    lines = [line for line in map(str.strip, held.splitlines()) if line]
    return len(content.splitlines()) < len(lines) and not any(line in content for line in lines)


def _unrounded(expression: str) -> str:
    if not (rounded := _ROUNDED.fullmatch(expression)):
        return expression
    depths = accumulate((char == "(") - (char == ")") for char in rounded[1])
    return rounded[1] if min(depths) >= 0 else expression
