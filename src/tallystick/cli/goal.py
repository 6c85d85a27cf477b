"""`tally GOAL…`: its options and its help."""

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
    from tallystick.cli.run_goal import run_goal

    return run_goal(words, workspace, flags)
