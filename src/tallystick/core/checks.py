"""The user's own check of a run's work."""

from msgspec import Struct

from tallystick.core.facts import ScriptRan
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState

CHECK = "check"
"""The tool name that a check has in the result's `steps`."""


class Check(Struct, frozen=True):
    """`exit_code` is None if it could not start, or was stopped at a limit."""

    command: str
    exit_code: int | None


def check_of(done: FinishedCall) -> Check:
    ran = next(iter(done.facts(ScriptRan)), None)
    return Check(str(done.call.args["command"]), ran.exit_code if ran else None)


def is_check(done: FinishedCall) -> bool:
    return done.call.name == CHECK and done.call.id.startswith(f"{CHECK}_")


def has_passed(state: RunState) -> bool:
    """Whether the check passed on the files as the run left them."""
    return state.is_checked and check_of(state.checks[-1]).exit_code == 0
