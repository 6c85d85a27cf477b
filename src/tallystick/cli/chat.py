"""`tally chat`: a conversation in the terminal."""

from typing import Any

import click

from tallystick.cli.conversation import converse
from tallystick.cli.display import Format
from tallystick.cli.options import (
    behaviour_options,
    continue_options,
    verbose_option,
    workspace_option,
)
from tallystick.cli.session import open_session
from tallystick.runtime.event_loop import run_to_end


@click.command("chat")
@workspace_option
@behaviour_options
@continue_options
@verbose_option
def command(workspace: str | None, verbose: bool, **flags: Any) -> int:
    """Talk with the agent. Each message is a run that follows up the one before.

    Without a terminal, each line of input is a message.
    """

    async def talk() -> int:
        async with open_session(workspace, Format(verbose), flags) as session:
            return await converse(session)

    return run_to_end(talk())
