"""Rules that correct a call, with no second try from the model. Each gives the step to take."""

import re
from itertools import accumulate

from tallystick.core.files import is_code
from tallystick.core.messages import Call
from tallystick.models.local.step import Step
from tallystick.steering.progress import WRITERS, Progress
from tallystick.tables.names import is_table_file

_ROUNDED = re.compile(r"round\((.+), 2\)")
_BULLET = r"[-*+] .+"
_WORD = re.compile(r"[^\W\d]+")
_SHORT_TABLE_BYTES = 2000


def read_first(step: Step, progress: Progress) -> Step | None:
    """The model replaces a file, or copies from one, without having seen it."""
    call = step.call
    if not call or call.name not in WRITERS | {"calculator"} or call.args.get("append"):
        return None
    path = str(call.args.get("file_path"))
    unseen = [each for each in progress.unused_files if not each.endswith(".py")]
    seen = progress.paths("get_file_content", "write_file")
    if path in progress.listing.files and path not in seen:
        unseen = [path]
    if not unseen or "get_file_content" not in progress.tools:
        return None
    return Step("I read the file first.", Call("get_file_content", {"file_path": unseen[0]}))


def describe_a_long_table(step: Step, progress: Progress) -> Step | None:
    """Each row of a table costs the model about half a second to read, and tells it little."""
    path = str(step.call.args.get("file_path")) if step.call else ""
    if not (step.call and step.call.name == "get_file_content" and is_table_file(path)):
        return None
    is_needed = path.lower().endswith(".json") or progress.asks_for_a_change
    if is_needed or progress.listing.size_of(path) <= _SHORT_TABLE_BYTES:
        return None
    if "describe_table" in progress.tools and path not in progress.paths("describe_table"):
        return step._replace(call=Call("describe_table", {"file_path": path}))
    return _with_args(step, limit=_SHORT_TABLE_BYTES // 2)


def delete_the_whole_line(step: Step, progress: Progress) -> Step | None:
    """The model deletes a line's text, and leaves its line break."""
    match step.call:
        case Call("edit_file", {"file_path": str(path), "old": old, "new": ""}):
            if f"\n{old}\n" in f"\n{progress.text_of(path)}":
                return _with_args(step, old=f"{old}\n")
    return None


def append_an_addition(step: Step, progress: Progress) -> Step | None:
    """Asked to add to a file, the model overwrites it with the addition."""
    match step.call:
        case Call("write_file", {"file_path": str(path), "content": str(content)} as args):
            is_addition = progress.asks_only_to_add and not args.get("append")
            if is_addition and _keeps_nothing(content, progress.text_of(path)):
                return _with_args(step, append=True)
    return None


def keep_the_list(step: Step, progress: Progress) -> Step | None:
    """Asked to add to a list, the model puts the new item in the place of an old one."""
    match step.call:
        case Call("edit_file", {"file_path": str(path), "old": str(old), "new": str(new)}):
            item = _BULLET if re.fullmatch(_BULLET, old) else ".+"
            are_items = all(re.fullmatch(item, each) for each in (old, new)) and not is_code(path)
            is_swap = old not in new and set(_WORD.findall(old)).isdisjoint(_WORD.findall(new))
            rest = re.search(rf"(?m)^{re.escape(old)}$(?:\n{item})*", progress.text_of(path))
            if progress.asks_only_to_add and are_items and is_swap and rest:
                return _with_args(step, old=rest[0], new=f"{rest[0]}\n{new}")
    return None


def start_a_new_line(step: Step, progress: Progress) -> Step | None:
    """The model can't see that a file lacks its last line break."""
    match step.call:
        case Call("write_file", {"file_path": str(path), "append": True, "content": str(content)}):
            is_a_line = content.endswith("\n") and not content.startswith("\n")
            if is_a_line and progress.listing.ends_in_mid_line(path):
                return _with_args(step, content=f"\n{content}")
    return None


def no_unasked_rounding(step: Step, progress: Progress) -> Step | None:
    """The model rounds everything to cents. It may, once it has seen the whole value."""
    match step.call:
        case Call("calculator", {"expression": str(expression)}) if not progress.allows_rounding:
            whole = {"expression": _unrounded(expression)}
            has_seen = any(done.call.args == whole for done in progress.recent)
            if whole["expression"] != expression and not has_seen:
                return _with_args(step, **whole)
    return None


CORRECTIONS = (
    read_first,
    describe_a_long_table,
    delete_the_whole_line,
    append_an_addition,
    keep_the_list,
    start_a_new_line,
    no_unasked_rounding,
)
"""Each is tried in turn, on what the one before it left."""


def _with_args(step: Step, **args: object) -> Step:
    assert step.call
    return step._replace(call=Call(step.call.name, step.call.args | args))


def _keeps_nothing(content: str, held: str) -> bool:
    """Whether this is the addition alone. A rewrite of every line would be as long as the file."""
    lines = [line for line in map(str.strip, held.splitlines()) if line]
    return len(content.splitlines()) < len(lines) and not any(line in content for line in lines)


def _unrounded(expression: str) -> str:
    if not (rounded := _ROUNDED.fullmatch(expression)):
        return expression
    depths = accumulate((char == "(") - (char == ")") for char in rounded[1])
    return rounded[1] if min(depths) >= 0 else expression
