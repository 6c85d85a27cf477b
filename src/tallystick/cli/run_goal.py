"""Running the goal on the command line. With none, a terminal gets a conversation."""

from typing import Any

import click

from tallystick.cli.display import Format
from tallystick.cli.piped import with_piped_input
from tallystick.cli.session import open_session
from tallystick.cli.terminal import is_interactive
from tallystick.runtime.event_loop import run_to_end


def run_goal(words: tuple[str, ...], workspace: str | None, flags: dict[str, Any]) -> int:
    shown = Format(flags.pop("verbose"), flags.pop("as_json"), flags.pop("events"))
    goal = with_piped_input(" ".join(words))
    if not goal.strip() and (words or shown.is_data or not is_interactive()):
        raise click.UsageError('give a goal, as in: tally "what files are here?"')

    async def carry_out() -> int:
        async with open_session(workspace, shown, flags) as session:
            if goal:
                return await session.turn(goal)
            from tallystick.cli.conversation import converse

            return await converse(session)

    return run_to_end(carry_out())
