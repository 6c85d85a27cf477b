"""From a command line to the settings, the workspace and a run's options."""

import logging
from pathlib import Path
from typing import Any

import click
import msgspec

from tallystick.cli.terminal import err
from tallystick.core.errors import UsageError
from tallystick.core.events import Options
from tallystick.core.messages import Json
from tallystick.runtime.options import with_full_paths
from tallystick.runtime.workspaces import ChosenWorkspace, choose_workspace
from tallystick.settings import Settings, load_settings
from tallystick.user_text import read_user_file


def load_settings_and_warn() -> Settings:
    settings = load_settings()
    for notice in settings.notices:
        err(notice, "warn")
    return settings


def prepare(workspace: str | None) -> tuple[Settings, ChosenWorkspace]:
    settings = load_settings_and_warn()
    if settings.log_level == "DEBUG":
        logging.basicConfig()
        logging.getLogger("tallystick").setLevel(logging.DEBUG)
    default: Path | None = click.get_current_context().obj
    return settings, choose_workspace(workspace or settings.workspace or default)


def with_flags(options: Options, flags: dict[str, Any]) -> Options:
    """`options`, overridden by the `behaviour_options` flags that the user gave."""
    given = with_full_paths(
        {name: value for name, value in flags.items() if value not in (None, False, ())}
    )
    if "schema" in given:
        given["output_schema"] = _read_schema(given.pop("schema"))
    options = msgspec.structs.replace(options, **given)
    try:
        msgspec.json.encode(options)
    except UnicodeEncodeError as error:
        raise UsageError(f"{error.object!r} is not valid text") from error
    return options


def _read_schema(path: Path) -> Json:
    try:
        return msgspec.json.decode(read_user_file(path), type=Json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not a JSON Schema: {error}") from error
