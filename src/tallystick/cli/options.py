"""The options that several subcommands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from tallystick.core.errors import UsageError
from tallystick.core.wording import listed
from tallystick.models.services import PREFIXES

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Decorator = Callable[[_Function], _Function]


def _all(*decorators: _Decorator[Any]) -> Callable[[_Function], _Function]:
    def apply(function: _Function) -> _Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _positive(_: click.Context, __: click.Parameter, dollars: float | None) -> float | None:
    if dollars is not None and not 0 < dollars < float("inf"):
        raise click.BadParameter("must be a number of dollars above 0")
    return dollars


def _not_empty(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
    if path == "":
        raise UsageError("-w was given an empty path")
    return path


def workspace_option_with(help_text: str) -> Callable[[_Function], _Function]:
    return click.option(
        "-w", "--workspace", metavar="DIR", type=click.Path(), callback=_not_empty, help=help_text
    )


workspace_option = workspace_option_with(
    "The folder to work in. Default: AGENT_WORKSPACE, else the current folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
verbose_option = click.option(
    "-v", "--verbose", is_flag=True, help="Print each call, result and token count."
)
read_only_option = click.option(
    "--read-only", is_flag=True, help="Offer no tool that changes anything."
)
run_argument = click.argument("run", required=False)

output_options = _all(
    verbose_option,
    click.option("--json", "as_json", is_flag=True, help="Print the result object."),
    click.option("--events", is_flag=True, help="Print one JSON event a line."),
)

continue_options = _all(
    click.option("--continue", "continue_latest", is_flag=True, help="Follow up the latest run."),
    click.option("--continue-run", metavar="RUN", help="Follow up this run."),
)

script_options = _all(
    click.option("--no-sandbox", is_flag=True, help="Run scripts and commands unconfined."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, min_open=True),
        help="The most that a script or command may take. Default: 120.",
    ),
    click.option("--python", metavar="PATH", help="The Python, or the environment, that they get."),
    click.option(
        "--allow-read",
        metavar="PATH",
        multiple=True,
        help="Let them read this folder, file or .env too. May be repeated.",
    ),
    click.option(
        "--env", metavar="NAME", multiple=True, help="Pass this variable on. May be repeated."
    ),
)

behaviour_options = _all(
    click.option(
        "-m",
        "--model",
        metavar="NAME",
        help=f"local, gemini-…, or SERVICE:MODEL. The services are {listed(PREFIXES, most=20)}.",
    ),
    click.option(
        "--max-steps",
        metavar="N",
        type=click.IntRange(1, 10**9),
        help="Most model replies in the run. Default: 40, and 10 in the service.",
    ),
    click.option(
        "--max-cost",
        metavar="USD",
        type=float,
        callback=_positive,
        help="Stop once the run has cost this much. Default: 1.00.",
    ),
    click.option("--ask", is_flag=True, help="Ask before each write or script."),
    read_only_option,
    click.option("--web", is_flag=True, help="Turn on web search, also without a Tavily key."),
    script_options,
    click.option(
        "--check", metavar="COMMAND", help="Run this when the model is done. Exit 4 if it fails."
    ),
    click.option(
        "--numbers",
        type=click.Choice(["repair", "flag", "strict", "off"]),
        help="What to do about numbers with no source. Default: repair.",
    ),
    click.option(
        "--schema",
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="A JSON Schema that the answer must match.",
    ),
    click.option(
        "--mcp-config",
        metavar="FILE",
        type=click.Path(path_type=Path),
        help="An mcpServers JSON file, whose servers' tools are added.",
    ),
)
"""Each option except `schema` is named after the field of `Options` that it sets."""
