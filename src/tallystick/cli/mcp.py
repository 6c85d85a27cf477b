"""`tally mcp`: serving the calculator, and a workspace's tools, to an MCP client."""

from contextlib import aclosing
from typing import Any

import click

from tallystick.cli.options import read_only_option, script_options, workspace_option_with
from tallystick.cli.setup import prepare, with_flags
from tallystick.cli.terminal import err, is_interactive
from tallystick.mcp.server import serve
from tallystick.runtime.client_calls import ClientCalls
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.options import options_from
from tallystick.runtime.runs import open_runs


@click.command("mcp")
@workspace_option_with("Also serve the file and script tools, confined to this folder.")
@read_only_option
@script_options
def command(workspace: str | None, **flags: Any) -> None:
    """Serve the calculator over MCP, on standard input and output.

    With -w, what the client changes can be taken back with `tally undo`.
    """
    if is_interactive():
        err("Waiting for an MCP client on standard input. Ctrl-D stops.", "dim")
    run_to_end(_serve(workspace, flags))


async def _serve(workspace: str | None, flags: dict[str, Any]) -> None:
    # A client starts its servers in any folder, so only a named one is ever handed over.
    if workspace is None:
        await serve()
        return
    settings, chosen = prepare(workspace)
    async with open_runs(settings) as runs:
        calls = ClientCalls(runs, chosen.path, with_flags(options_from(settings), flags))
        async with aclosing(calls):
            await serve(calls.tools, calls.perform)
