"""`tally resume`: carrying on a run from its journal."""

from typing import Any

import click

from tallystick.cli.display import Display, Format
from tallystick.cli.options import behaviour_options, output_options, run_argument, workspace_option
from tallystick.cli.questions import confirmer
from tallystick.cli.session import drive_run
from tallystick.cli.setup import prepare, with_flags
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import open_runs


@click.command("resume")
@run_argument
@workspace_option
@click.option("--approve", is_flag=True, help="Allow the call that the run is waiting on.")
@click.option("--deny", is_flag=True, help="Refuse that call.")
@click.option("--reason", default="", help="What to tell the model with --deny.")
@behaviour_options
@output_options
def command(
    run: str | None, workspace: str | None, approve: bool, deny: bool, reason: str, **flags: Any
) -> int:
    """Carry on RUN, by default the workspace's latest.

    It keeps the options that it had, but for those given here. Caps count the whole run.
    """
    if approve and deny:
        raise click.UsageError("choose either --approve or --deny")
    if reason and not deny:
        raise click.UsageError("--reason goes with --deny")
    display = Display(Format(flags.pop("verbose"), flags.pop("as_json"), flags.pop("events")))
    settings, chosen = prepare(workspace)

    async def carry_on() -> int:
        async with open_runs(settings, confirm=confirmer(display)) as runs:
            row = await runs.find(run, chosen.path)
            state = await runs.state(row.id)
            options = with_flags(state.options, flags)
            decision = runs.decision(state, approve, reason) if approve or deny else None
            return await drive_run(runs, display, row.id, Resume(options, decision))

    return run_to_end(carry_on())
