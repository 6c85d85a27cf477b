"""Undo and the record, when disks fill, processes die and other programs are at work."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tallystick import Agent, UsageError
from tallystick.testing import ScriptedModel, call
from tallystick.workspace import ledger
from tallystick.workspace.store import Limits
from tests.doubles import gemini as double
from tests.server.serving import eventually


def run(folder, command, **options):
    model = ScriptedModel(call("run_command", command=command), "Done.")
    with Agent(workspace=folder, model=model, **options) as agent:
        return agent.run_sync("Do it.")


def undo(folder, **options):
    with Agent(workspace=folder) as agent:
        return agent.undo_sync(**options)


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """A file system of 16 MB, with the workspace and Tallystick's home on it."""
    disk = tmp_path.resolve() / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    (disk / "work").mkdir()
    monkeypatch.setenv("TALLY_HOME", str(disk / "home"))
    yield disk
    subprocess.run(["umount", "-l", disk], check=True)


def test_a_script_that_fills_the_disk_is_on_record_and_is_undone(small_disk, tally, gemini):
    work = small_disk / "work"
    (work / "a.txt").write_text("mine" * 1000)
    gemini.script(double.call("run_command", command="rm a.txt; cat /dev/zero > z"), "Full.")
    result = json.loads(tally("--json", "Do it.", cwd=work).stdout)
    assert [each["path"] for each in result["changes"]] == ["a.txt", "z"]
    assert tally("undo", cwd=work).returncode == 0
    assert {path.name: path.read_text() for path in work.iterdir()} == {"a.txt": "mine" * 1000}


def test_runs_are_deleted_on_a_full_disk_and_the_journal_shrinks(small_disk, tally):
    work, journal = small_disk / "work", small_disk / "home/journal.sqlite"
    with Agent(workspace=work, model=ScriptedModel(*["Yes."] * 6)) as agent:
        for _ in range(6):
            agent.run_sync("word " * 190_000)
    assert journal.stat().st_size > 5_000_000
    subprocess.run("cat /dev/zero > filler", shell=True, cwd=small_disk, capture_output=True)
    done = tally("runs", "--delete-older-than", "0", cwd=work)
    assert "Deleted 6 runs" in done.stdout and journal.stat().st_size < 100_000


@pytest.fixture
def small_files(monkeypatch):
    monkeypatch.setattr(ledger, "Limits", lambda **given: Limits(file_bytes=100_000, **given))


def test_the_archive_of_a_lost_file_is_kept(folder, small_files):
    (folder / "big.csv").write_text("row\n" * 50_000)
    result = run(folder, "gzip big.csv")
    assert result.warnings == ["can't be undone, as no copy was kept: big.csv"]
    report = undo(folder)
    assert (folder / "big.csv.gz").exists()
    assert "only copy of big.csv" in report.unrestorable[1].reason


INSERT = """python -c "import sqlite3; d = sqlite3.connect('a.db'); d.execute('INSERT INTO t VALUES (2)'); d.commit()" """  # noqa: E501


def make_database(folder):
    with closing(sqlite3.connect(folder / "a.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")


def rows(folder):
    with closing(sqlite3.connect(folder / "a.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [n for (n,) in db.execute("SELECT n FROM t")]


@pytest.mark.parametrize("force", [False, True])
def test_a_database_that_is_held_open_is_left_whole(folder, force):
    make_database(folder)
    hold = "import sqlite3; d = sqlite3.connect('a.db'); d.execute('SELECT * FROM t').fetchall()\n"
    argv = [sys.executable, "-c", hold + "print(flush=True); input()"]
    with subprocess.Popen(argv, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        run(folder, INSERT)
        report = undo(folder, force=force)
        assert not report.restored and "has the database a.db open" in report.conflicts[0].reason
        other.communicate(b"\n")
    undo(folder, force=force)
    assert rows(folder) == [1, 2]


def test_a_database_that_nobody_holds_is_restored(folder):
    make_database(folder)
    run(folder, INSERT)
    assert undo(folder).is_complete and rows(folder) == [1]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_stopped_in_mid_script_shows_its_changes_and_is_undone(folder, tally, gemini, number):
    (folder / "a.txt").write_text("mine")
    gemini.script(double.call("run_command", command="rm a.txt; sleep 60"))
    argv = [sys.executable, "-m", "tallystick", "Do it."]
    with subprocess.Popen(
        argv, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as agent:
        eventually(lambda: not (folder / "a.txt").exists())
        assert "not yet known" in tally("show").stdout
        agent.send_signal(number)
        said = agent.communicate()[1].decode()
    assert number == signal.SIGKILL or "deleted a.txt" in said
    time.sleep(0.3)
    (folder / ".b.swp").write_text("an editor's")
    assert "deleted a.txt" in tally("show").stdout
    tally("undo")
    assert {path.name for path in folder.iterdir()} == {"a.txt", ".b.swp"}


def test_force_replaces_a_later_edit_and_redo_brings_it_back(folder, tally):
    file = folder / "a.txt"
    file.write_text("first")
    run(folder, "echo second > a.txt")
    file.write_text("third")
    refused = tally("undo")
    assert refused.returncode == 4 and "--force" in refused.stdout
    assert tally("undo", "--force").returncode == 0 and file.read_text() == "first"
    assert tally("undo", "--redo").returncode == 0 and file.read_text() == "third"


def test_a_workspace_renamed_during_a_script_is_undone_in_its_new_place(folder, tally, gemini):
    (folder / "a.txt").write_text("mine")
    (folder / "b.txt").write_text("kept")
    wait = "touch began; until [ -e go ]; do sleep 0.02; done; rm a.txt began go"
    gemini.script(double.call("run_command", command=wait), "Done.")
    argv, moved = [sys.executable, "-m", "tallystick", "Do it."], folder.with_name("moved")
    with subprocess.Popen(
        argv, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as agent:
        eventually((folder / "began").exists)
        folder.rename(moved)
        (moved / "go").touch()
        assert b"deleted a.txt" in agent.communicate()[1]
    assert tally("undo", cwd=moved).returncode == 0 and (moved / "a.txt").read_text() == "mine"


def test_a_run_is_kept_for_a_follow_up_made_after_its_workspace_moved(folder, tally):
    first, moved = run(folder, "echo 1 > a.txt"), folder.with_name("moved")
    folder.rename(moved)
    with Agent(workspace=moved, model=ScriptedModel("Yes.")) as agent:
        agent.run_sync("Is it done?", continue_run=first)
    deleted = tally("runs", "--json", "--delete", first.run_id, cwd=moved)
    assert json.loads(deleted.stdout) == {"deleted": [], "kept": [first.run_id]}
    assert tally("show", cwd=moved).returncode == 0


def test_no_model_is_asked_to_resume_in_a_workspace_that_has_moved(folder):
    stopped, moved = run(folder, "echo 1 > a.txt", max_steps=1), folder.with_name("moved")
    folder.rename(moved)
    model = ScriptedModel("Done.")
    with Agent(workspace=moved, model=model) as agent, pytest.raises(UsageError, match="moved"):
        agent.resume_sync(stopped, max_steps=5)
    assert model.requests == []


def test_no_model_is_asked_to_start_in_a_workspace_that_has_moved(folder):
    model = ScriptedModel("Done.")
    with Agent(workspace=folder, model=model) as agent:
        folder.rename(folder.with_name("moved"))
        with pytest.raises(UsageError, match="moved"):
            agent.run_sync("Do it.")
    assert model.requests == []


def test_a_workspace_moved_to_another_disk_is_named_with_w(folder, tally):
    (folder / "a.txt").write_text("mine")
    run_id, copy = run(folder, "echo theirs > a.txt").run_id, folder.with_name("copy")
    subprocess.run(["sh", "-c", 'cp -a "$0" "$1"; rm -r "$0"', folder, copy], check=True)
    assert "-w DIR" in tally("undo", run_id, cwd=copy).stderr
    assert tally("undo", run_id, "-w", ".", cwd=copy).returncode == 0
    assert (copy / "a.txt").read_text() == "mine"


def test_a_damaged_run_is_listed_with_the_others_and_can_be_deleted(folder, home, tally):
    damaged, sound = (run(folder, "true").run_id for _ in range(2))
    with closing(sqlite3.connect(home / "journal.sqlite")) as db, db:
        db.execute("UPDATE events SET body = '{' WHERE run = 1 AND seq = 2")
    listed = json.loads(tally("runs", "--json").stdout)
    assert [(r["run_id"], r["error"]) for r in listed] == [(sound, None), (damaged, "damaged_run")]
    assert "Deleted 1 run" in tally("runs", "--delete", damaged).stdout


def test_an_undo_of_thousands_of_files_is_summed_up(folder, tally):
    run(folder, "mkdir out; touch {1..1500} out/{1..1500}")
    for number in range(1, 100):
        (folder / str(number)).write_text("edited")
    assert len(tally("undo").stdout.splitlines()) < 50


def test_a_run_whose_reader_leaves_is_cancelled(folder, tally, gemini):
    gemini.respond = lambda body: double.call(
        "run_command", command=f"sleep 0.1 # {os.urandom(4).hex()}"
    )
    subprocess.run(
        f"{sys.executable} -m tallystick --events Go </dev/null | head -1", shell=True, cwd=folder
    )
    with closing(sqlite3.connect(os.environ["TALLY_HOME"] + "/journal.sqlite")) as db:
        assert db.execute("SELECT status FROM runs").fetchall() == [("cancelled",)]
