"""Shell completion, through click's protocol."""

import os
import sys
from collections.abc import Callable, Mapping

import click
from click.shell_completion import shell_complete

_VARIABLE = "_TALLY_COMPLETE"


def complete_if_asked(names: Mapping[str, str], load: Callable[[str], click.Command]) -> None:
    """If a shell is asking for completions, prints them and exits."""
    instruction = os.environ.get(_VARIABLE)
    if not instruction:
        return

    options = [each for each in load("goal").params if isinstance(each, click.Option)]
    group = click.Group("tally", {name: load(name) for name in names}, params=[*options])
    sys.exit(shell_complete(group, {}, "tally", _VARIABLE, instruction))
