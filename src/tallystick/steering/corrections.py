"""Rules that correct a call without asking the model again. Each returns the step to take."""

import re

from tallystick.core.files import is_code
from tallystick.core.messages import Call
from tallystick.models.local.step import Step
from tallystick.steering.progress import WRITERS, Progress

_BULLET = r"[-*+] .+"
_WORD = re.compile(r"[^\W\d]+")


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


CORRECTIONS = (
    read_first,
    keep_the_list,
    start_a_new_line,
)
"""Each rule is applied in turn, to the step as the previous rule left it."""


def _with_args(step: Step, **args: object) -> Step:
    assert step.call
    return step._replace(call=Call(step.call.name, step.call.args | args))
