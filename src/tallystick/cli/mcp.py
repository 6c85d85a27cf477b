"""`tally mcp`: serving the calculator, and a workspace's tools, to an MCP client."""

import asyncio
from contextlib import aclosing

import click

from tallystick.cli.setup import prepare
from tallystick.cli.terminal import err, is_interactive
from tallystick.mcp.server import serve
from tallystick.runtime.client_calls import ClientCalls
from tallystick.runtime.runs import open_runs


@click.command("mcp")
@click.option(
    "-w",
    "--workspace",
    metavar="DIR",
    type=click.Path(),
    help="Also serve the file and script tools, confined to this folder.",
)
@click.option("--read-only", is_flag=True, help="Offer no tool that changes anything.")
@click.option("--no-sandbox", is_flag=True, help="Run scripts unconfined.")
def command(workspace: str | None, read_only: bool, no_sandbox: bool) -> None:
    """Serve the calculator over MCP, on standard input and output.

    With -w, what the client changes can be taken back with `tally undo`.
    """
    if is_interactive():
        err("Waiting for an MCP client on standard input. Ctrl-D stops.", "dim")
    asyncio.run(_serve(workspace, read_only=read_only, no_sandbox=no_sandbox))


async def _serve(workspace: str | None, *, read_only: bool, no_sandbox: bool) -> None:
    # A client starts its servers in any folder, so only a named one is ever handed over.
    if workspace is None:
        await serve()
        return
    settings, chosen = prepare(workspace)
    async with open_runs(settings) as runs:
        calls = ClientCalls(runs, chosen.path, read_only=read_only, no_sandbox=no_sandbox)
        async with aclosing(calls):
            await serve(calls.tools, calls.perform)
