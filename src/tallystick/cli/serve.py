"""`tally serve`: its options and its help."""

from typing import Any

import click

from tallystick.cli.options import behaviour_options, workspace_option_with


@click.command("serve")
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1. Any other needs a key.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="Default: 8000.")
@workspace_option_with("The folder to work in. Default: AGENT_WORKSPACE, else ./workspace.")
@behaviour_options
def command(host: str, port: int, workspace: str | None, **flags: Any) -> None:
    """Serve the HTTP API and the web page.

    The options after --workspace apply to every run.
    """
    from tallystick.cli.http_server import run_server

    run_server(host, port, workspace, flags)
