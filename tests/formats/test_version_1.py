"""What version 1 of the journal and the snapshots wrote still opens, whole.

`v1/` holds three runs made by the real command: one that edited a file and deleted another by a
script, a follow-up that was approved and then undone, and one that waits for approval. The
workspace's path is replaced by `WORKSPACE`, and the name of its store by `ID`.
"""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from tallystick.journal.sqlite import SqliteJournal

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def stored(home, folder):
    """Lays version 1 out, and gives each run's events as they were written."""
    for file in (V1 / "workspace").iterdir():
        shutil.copyfile(file, folder / file.name).chmod(0o644)
    snapshots = shutil.copytree(V1 / "snapshots", home / "snapshots")
    (snapshots / "ID").rename(snapshots / hashlib.sha256(bytes(folder)).hexdigest()[:24])
    with closing(sqlite3.connect(home / "journal.sqlite")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript((V1 / "journal.sql").read_text("utf-8").replace("WORKSPACE", str(folder)))
        query = "SELECT id, body FROM runs JOIN events ON run = n ORDER BY n, seq"
        events = {}
        for run_id, body in db.execute(query):
            events.setdefault(run_id, []).append(json.loads(body))
    return events


def as_before(now, before):
    """`now` without the keys that have been added since."""
    if isinstance(before, dict):
        return {key: as_before(now[key], value) for key, value in before.items()}
    if isinstance(before, list):
        return [as_before(*pair) for pair in zip(now, before, strict=True)]
    return now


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
