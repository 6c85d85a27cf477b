"""`tally resume`: carrying on a run from its journal."""

import asyncio
from pathlib import Path
from typing import Any

import click

from tallystick.cli.display import Display, Format
from tallystick.cli.options import behaviour_options, output_options, run_argument, workspace_option
from tallystick.cli.questions import confirmer
from tallystick.cli.session import drive_run
from tallystick.cli.setup import check_workspace, prepare, with_flags
from tallystick.core.errors import UsageError
from tallystick.core.events import ApprovalDecided
from tallystick.runtime.runs import find_run, load_result_state, record_decision
from tallystick.runtime.runtime import open_runtime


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
        async with open_runtime(settings, confirm=confirmer(display)) as runtime:
            row = await find_run(runtime.journal, run, chosen.path)
            state = await load_result_state(runtime.journal, row.id)
            options = with_flags(state.options, flags)
            if state.status != "completed":
                check_workspace(options, Path(row.workspace))
            if approve or deny:
                if state.waiting_for is None:
                    raise UsageError(f"run {row.id} is not waiting for an approval")
                call_id = state.waiting_for.call.id
                decision = ApprovalDecided(call_id, approve, runtime.redact(reason))
                await record_decision(runtime.journal, row.id, decision)
            return await drive_run(runtime, display, row.id, options)

    return asyncio.run(carry_on())
