"""The entry point: choosing the subcommand, and turning expected failures into exit statuses."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from tallystick.cli.completion import complete_if_asked
from tallystick.cli.start_up import collect_garbage_seldom
from tallystick.cli.terminal import err
from tallystick.core.errors import TallyError, UsageError

COMMANDS = {
    "chat": "Talk with the agent. Also bare `tally` on a terminal.",
    "runs": "List the workspace's runs, or delete old ones.",
    "show": "Print a run's transcript, diffs and receipt.",
    "resume": "Carry on a run that was stopped, paused or killed.",
    "undo": "Restore the files that a run changed.",
    "verify": "Check a run's numbers again, without a model.",
    "refresh": "Do a run's work again on today's files, without a model.",
    "calc": "Evaluate an expression exactly.",
    "sql": "Query the workspace's tables, without a model.",
    "serve": "Serve the HTTP API and the web page.",
    "worker": "Carry out the runs queued in PostgreSQL.",
    "migrate": "Copy the SQLite journal into PostgreSQL.",
    "mcp": "Serve the calculator and the workspace tools over MCP.",
    "doctor": "Show the sandbox, the model and the settings in force.",
}
"""The summaries are here so that `--help` imports no subcommand."""

# `tally refresh the report` and `tally sql injection in app.py?` are goals, as they were in 0.1.0.
_ALSO_GOALS = ("refresh", "sql")


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"tallystick.cli.{name}").command
    return command


def _choose(args: list[str]) -> tuple[str, list[str]]:
    """A subcommand's name counts only as the first word that is not an option or its value."""
    index = 0
    while index < len(args) and args[index].startswith("-") and args[index] != "--":
        options = [option for option in _load("goal").params if isinstance(option, click.Option)]
        has_value = any(args[index] in option.opts and not option.is_flag for option in options)
        index += 2 if has_value else 1
    if index < len(args) and args[index] in COMMANDS:
        name, rest = args[index], args[:index] + args[index + 1 :]
        if name not in _ALSO_GOALS or import_module(f"tallystick.cli.{name}").takes(rest):
            return name, rest
    return "goal", args


def main(args: Sequence[str] | None = None, *, default_workspace: Path | None = None) -> None:
    collect_garbage_seldom()
    # Python sets a standard stream to None if it was closed, as by `>&-`.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    name, rest = _choose(list(sys.argv[1:] if args is None else args))
    sys.exit(_run(name, rest, default_workspace))


def _run(name: str, args: list[str], default_workspace: Path | None) -> int:
    try:
        complete_if_asked(COMMANDS, _load)
        status = _load(name).main(
            args,
            prog_name="tally" if name == "goal" else f"tally {name}",
            standalone_mode=False,
            windows_expand_args=False,
            obj=default_workspace,
            help_option_names=["-h", "--help"],
        )
    except click.ClickException as error:
        err(f"Error: {error.format_message()}", "bad")
        if name == "goal":
            err("`tally --help` lists the options. Words after -- are always part of the goal.")
        else:
            err(f"See `tally {name} --help`. If this was a goal, quote it or start it with --.")
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return 130
    except TallyError as error:
        err(f"Error: {error}", "bad")
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        with suppress(OSError):
            err(f"Error: {error}", "bad")
        # If writing to stdout is what failed, Python would try to flush it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 1
    return status if isinstance(status, int) else 0
