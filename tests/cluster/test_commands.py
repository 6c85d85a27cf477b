"""The command line with a database, and the copy from SQLite."""

import json
import subprocess
import sys

import pytest

from tallystick.core.events import Options, RunStarted, RunStopped
from tallystick.journal.sqlite import SqliteJournal
from tests.cluster.test_services import APPEND
from tests.journal.server import PASSWORD, free_port, sql

SQLITE = {"TALLY_DATABASE_URL": ""}
WITHOUT_EXTRA = """
import sys
sys.modules["psycopg"] = sys.modules["procrastinate"] = None
from tallystick.cli.main import main
main()"""


@pytest.mark.parametrize("command", ["worker", "migrate"])
def test_without_a_database_or_the_extra_the_cause_is_named(tally, monkeypatch, command):
    done = tally(command)
    assert (done.returncode, "set TALLY_DATABASE_URL" in done.stderr) == (2, True)
    monkeypatch.setenv("TALLY_DATABASE_URL", "postgresql://")
    bare = [sys.executable, "-c", WITHOUT_EXTRA, command]
    assert "TALLY_DATABASE_URL" in subprocess.check_output([*bare, "--help"], text=True)
    done = subprocess.run(bare, capture_output=True, text=True)
    assert (done.returncode, ".[cluster]" in done.stderr) == (2, True)


@pytest.mark.parametrize("command", [["worker"], ["migrate"], ["serve", "--port", "0"]])
async def test_a_database_that_is_not_there_is_reported_at_once(tally, gemini, home, command):
    pytest.importorskip("procrastinate")
    await SqliteJournal(home).close()
    url = f"postgresql://tally:{PASSWORD}@127.0.0.1:{free_port()}/tally"
    done = tally(*command, env={"TALLY_DATABASE_URL": url})
    assert (done.returncode, "can't connect to PostgreSQL" in done.stderr) == (1, True)
    assert PASSWORD not in done.stdout + done.stderr


def test_runs_are_made_resumed_shown_and_undone(database, tally, gemini, folder, home):
    gemini.script(APPEND, "Written.")
    assert tally("--ask", "Append").returncode == 3
    assert "Written." in tally("resume", "--approve").stdout
    assert (folder / "log").read_text() == "line\n"
    assert "+line" in tally("show").stdout
    assert tally("undo").returncode == 0
    assert list(folder.iterdir()) == []
    assert [run["status"] for run in json.loads(tally("runs", "--json").stdout)] == ["completed"]
    assert not (home / "journal.sqlite").exists()


def test_a_journal_is_copied_whole_and_once(database, tally, gemini, folder):
    gemini.script("First \0 🙂\t\\N.", APPEND, "Second.")
    tally("One", env=SQLITE)
    tally("--continue", "--ask", "Two", env=SQLITE)
    assert json.loads(tally("migrate", "--json").stdout) == {"runs": 2, "events": 7, "unchanged": 0}
    tally("resume", "--approve", env=SQLITE)
    assert "1, with 6 events. There already: 1." in tally("migrate").stdout
    for command in (["runs", "--json"], ["show"]):
        assert tally(*command).stdout == tally(*command, env=SQLITE).stdout
    assert tally("undo").returncode == 0
    assert list(folder.iterdir()) == []
    assert json.loads(tally("migrate", "--json").stdout) == {"runs": 0, "events": 0, "unchanged": 2}


async def test_nothing_is_copied_from_a_journal_in_use_or_at_odds(database, tally, home, tmp_path):
    assert "no SQLite journal" in tally("migrate").stderr
    (tmp_path / "other").write_text("not a database" * 99)
    assert "file is not a database" in tally("migrate", tmp_path / "other").stderr
    journal, started = SqliteJournal(home), RunStarted("Goal", "/w", Options(model="m"))
    run_id = await journal.create(started)
    async with journal.claim(run_id) as lease:
        assert "is being driven" in tally("migrate").stderr
        await lease.append(RunStopped("failed"))
    assert tally("migrate", home).returncode == 0
    sql(database, "UPDATE tally_events SET body = replace(body, 'failed', 'cancelled')")
    await journal.create(started)
    await journal.close()
    assert "gone on differently" in tally("migrate").stderr
    assert sql(database, "SELECT id FROM tally_runs") == [(run_id,)]


async def test_a_services_unfinished_run_goes_on_after_the_copy(rig, serve, tally, gemini, home):
    gemini.script("Done.")
    journal, options = SqliteJournal(home), Options(model="gemini-3.8-flash")
    terminals = await journal.create(RunStarted("Goal", str(rig.workspace), options))
    run_id = await journal.create(RunStarted("Goal", str(rig.workspace), options, owner="-"))
    await journal.close()
    tally("migrate")
    client = serve()
    rig.worker()
    assert client.ending(run_id)["answer"] == "Done."
    assert rig.value("SELECT job FROM tally_runs WHERE id = %s", terminals) is None
