"""`tally migrate`: copying a SQLite journal into PostgreSQL."""

from pathlib import Path

import click

from tallystick.cli.setup import load_settings_and_warn
from tallystick.cli.terminal import out, out_json
from tallystick.core.errors import UsageError
from tallystick.runtime.event_loop import run_to_end
from tallystick.runtime.journals import require_database


@click.command("migrate")
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def command(source: Path | None, as_json: bool) -> None:
    """Copy every run into the PostgreSQL database that TALLY_DATABASE_URL names.

    SOURCE is a journal.sqlite or its folder, by default TALLY_HOME. It keeps its runs, and
    copying it again adds only what is new.
    """
    settings = load_settings_and_warn()
    url = require_database(settings)
    path = source or settings.home
    path = path / "journal.sqlite" if path.is_dir() else path
    if not path.is_file():
        raise UsageError(f"there is no SQLite journal at {path}")
    from tallystick.journal.postgres_copy import copy_journal

    copied = run_to_end(copy_journal(path, url))
    if as_json:
        out_json(copied)
    else:
        out(
            f"Runs copied from {path}: {copied.runs:,}, with {copied.events:,} events. "
            f"There already: {copied.unchanged:,}."
        )
