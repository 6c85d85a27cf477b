"""What version 1 of the journal and the snapshots wrote still opens, whole.

`v1/` holds three runs made by the real command: one that edited a file and deleted another by a
script, a follow-up that was approved and then undone, and one that waits for approval.
"""

import json
from pathlib import Path

import msgspec
import pytest

from tallystick.journal.sqlite import SqliteJournal
from tests.formats.stores import as_before, lay_out

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def stored(home, folder):
    """Lays version 1 out, and gives each run's events as they were written."""
    return lay_out(V1, home, folder)


async def test_every_event_is_read_with_every_field(stored, home):
    journal = SqliteJournal(home)
    read = {run_id: [e.event for e in await journal.entries(run_id)] for run_id in stored}
    await journal.close()
    assert as_before(json.loads(msgspec.json.encode(read)), stored) == stored


def test_the_results_are_what_they_were(stored, tally):
    before = json.loads((V1 / "runs.json").read_bytes())
    assert as_before(json.loads(tally("runs", "--json").stdout), before) == before


def test_runs_can_still_be_undone_and_redone(stored, tally, folder):
    first, second, _ = stored
    assert tally("undo", first).returncode == 0
    assert (folder / "old.txt").read_text() == "kept only in the snapshot\n"
    assert (folder / "prices.txt").read_text() == "tea 4.25\ncake 12.50\n"
    assert tally("undo", second, "--redo").returncode == 0
    assert (folder / "note.txt").read_text("utf-8") == "é ✓\n"


def test_a_paused_run_can_still_be_resumed(stored, tally, gemini, folder):
    gemini.script("Written.")
    assert tally("resume", "--approve").stdout == "Written.\n"
    assert (folder / "later.txt").read_text() == "later\n"
