"""Reading one file in place of another."""

import re
import shlex
from collections.abc import Callable, Mapping, Set

from tallystick.core.errors import ToolError, UsageError
from tallystick.core.messages import FinishedCall, Json
from tallystick.core.wording import listed
from tallystick.workspace.paths import Workspace


def combined(
    earlier: Mapping[str, str], asked: Mapping[str, str], inputs: Set[str], workspace: Workspace
) -> dict[str, str]:
    """All swaps, keyed by the name the root run read. `asked` may use that name or the latest."""
    swaps = dict(earlier)
    first_names = {earlier.get(path, path): path for path in inputs}
    for given_old, given_new in asked.items():
        try:
            old, new = workspace.resolve(given_old), workspace.resolve(given_new)
        except ToolError as error:
            raise UsageError(str(error)) from None
        if old not in first_names and old not in inputs:
            known = listed(sorted(first_names), most=12) or "no file"
            raise UsageError(f"the run did not read {given_old}; it read {known}")
        if not workspace.is_file(new):
            raise UsageError(f"{given_new} is not a file in the workspace")
        swaps[first_names.get(old, old)] = new
    return {old: new for old, new in swaps.items() if old != new}


def swapped_args(done: FinishedCall, swaps: Mapping[str, str], workspace: str) -> Json:
    """The call's arguments with files swapped. Full paths become relative, for a scratch copy."""
    queries = {each.detail for each in done.outcome.evidence or () if each.kind == "query"}

    def swap(text: str) -> str:
        quote = "''" if text in queries else "'"
        names = {old.replace("'", quote): new.replace("'", quote) for old, new in swaps.items()}
        text = text.replace(f"{workspace}/", "")
        if not names:
            return text
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        # A name must start an argument, follow a quote or `=`, or in SQL follow FROM or JOIN.
        before = r"[\s<]" if done.call.name == "run_command" else r"(?i:\b(?:from|join))\s+"
        start = rf"""(^|['"=]|{before})(?:\./)?"""
        if done.call.name == "run_command" and any(
            shlex.quote(new) != new for new in swaps.values()
        ):
            # A name with spaces or quotes can't be put into a shell's command safely.
            return text
        return re.sub(rf"""{start}({either})(?![\w.-])""", lambda m: m[1] + names[m[2]], text)

    return with_texts(done.call.args, swap)


def with_texts(args: Json, change: Callable[[str], str]) -> Json:
    def changed(value: object) -> object:
        if isinstance(value, list | tuple):
            return [changed(each) for each in value]
        return change(value) if isinstance(value, str) else value

    return {name: changed(value) for name, value in args.items()}
