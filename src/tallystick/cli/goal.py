"""`tally GOAL…`: one run, from a goal to its receipt."""

from typing import Any

import click

from tallystick.cli.main import COMMANDS
from tallystick.cli.options import (
    behaviour_options,
    continue_options,
    output_options,
    workspace_option,
)


class _WithSubcommands(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.command(cls=_WithSubcommands)
@click.argument("words", metavar="GOAL…", nargs=-1)
@workspace_option
@behaviour_options
@continue_options
@output_options
@click.version_option(package_name="tallystick", message="tally %(version)s")
def command(words: tuple[str, ...], workspace: str | None, **flags: Any) -> int:
    """Carry out GOAL in a folder, and hand back the answer with a receipt.

    Piped input is added to the goal. With no GEMINI_API_KEY, an embedded model is used.

    \b
      tally "total the amounts in sales.csv"
      tally -w project --ask "fix the failing test"
    """
    # Imported here, so that `--help` doesn't wait for the agent.
    from tallystick.cli.display import Format
    from tallystick.cli.piped import with_piped_input
    from tallystick.cli.session import open_session
    from tallystick.cli.terminal import is_interactive
    from tallystick.runtime.event_loop import run_to_end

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
