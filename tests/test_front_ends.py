"""What every front end must do alike, since all of them call the one `Runs`."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import pytest

from tallystick import Agent, UsageError
from tests.doubles.gemini import call
from tests.mcp_server.test_server import connect
from tests.server.serving import Client, eventually, in_thread

KEY = "sk-canary-0123456789"
WRITE_BACK = {"file_path": "keys.txt", "content": "key=[key hidden]\nnew=1\n"}


class Terminal:
    def __init__(self, tally, folder):
        self._tally = partial(tally, cwd=folder)

    def run(self, ask=False):
        return json.loads(self._tally("--json", *["--ask"] * ask, "Go").stdout)

    def follow_up(self, run):
        done = self._tally("--json", "--continue-run", run["run_id"], "-w", ".", "Go on")
        return None if done.returncode == 2 else json.loads(done.stdout)

    def approve(self, run):
        done = self._tally("resume", run["run_id"], "--approve")
        return done.stderr if done.returncode == 2 else ""

    def undo(self, run):
        self._tally("undo", run["run_id"])


class Python:
    def __init__(self, tally, folder):
        self._folder = folder

    def run(self, ask=False):
        with Agent(workspace=self._folder, ask=ask) as agent:
            return agent.run_sync("Go").to_dict()

    def follow_up(self, run):
        with suppress(UsageError), Agent(workspace=self._folder) as agent:
            return agent.run_sync("Go on", continue_run=run["run_id"]).to_dict()

    def approve(self, run):
        try:
            with Agent(workspace=self._folder) as agent:
                agent.resume_sync(run["run_id"], approve=True)
        except UsageError as error:
            return str(error)
        return ""

    def undo(self, run):
        with Agent(workspace=self._folder) as agent:
            agent.undo_sync(run["run_id"])


class Http:
    def __init__(self, tally, folder):
        self._folder = folder

    def _post(self, path, body):
        with in_thread(self._folder) as url, Client(url) as client:
            response = client.post(path, json=body)
            if "/approvals/" in path and response.is_success:
                path = f"/runs/{response.json()['run_id']}"
                eventually(lambda: client.get(path).json()["status"] != "running")
            return response

    def run(self, ask=False):
        return self._post("/agent/run", {"goal": "Go", "ask": ask}).json()

    def follow_up(self, run):
        response = self._post("/agent/run", {"goal": "Go on", "continue_run": run["run_id"]})
        return None if response.status_code == 404 else response.json()

    def approve(self, run):
        path = f"/runs/{run['run_id']}/approvals/{run['approval']['call_id']}"
        response = self._post(path, {"allow": True})
        return response.text if response.status_code == 409 else ""

    def undo(self, run):
        self._post(f"/runs/{run['run_id']}/undo", {})


@pytest.fixture(params=[Terminal, Python, Http])
def front_end(request, tally, folder, gemini):
    return request.param(tally, folder)


@pytest.fixture
def keys(folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (folder / "keys.txt").write_text(f"key={KEY}\n")
    return folder / "keys.txt"


def test_a_hidden_key_is_not_written_over_the_real_one(front_end, gemini, keys):
    read = call("get_file_content", file_path="keys.txt")
    gemini.script(read, call("write_file", **WRITE_BACK), "Done.")
    assert "stands for a secret" in front_end.run()["steps"][1]["result"]
    assert keys.read_text() == f"key={KEY}\n"


async def test_nor_is_it_by_an_mcp_client(folder, keys):
    async with connect("-w", str(folder)) as client:
        read = await client.call_tool("get_file_content", {"file_path": "keys.txt"})
        written = await client.call_tool("write_file", WRITE_BACK)
    assert read.content[0].text == "key=[key hidden]\n"
    assert written.is_error and "stands for a secret" in written.content[0].text
    assert keys.read_text() == f"key={KEY}\n"


def test_approving_a_run_that_was_undone_is_refused_and_changes_nothing(
    front_end, gemini, tally, folder
):
    gemini.script(*(call("write_file", file_path=name, content="x") for name in "ab"))
    assert front_end.approve(front_end.run(ask=True)) == ""
    paused = json.loads(tally("show", "--json").stdout)
    front_end.undo(paused)
    before = tally("show").stdout
    assert "was undone" in front_end.approve(paused)
    assert tally("show").stdout == before and "· paused" in before
    assert list(folder.iterdir()) == []


def write(name):
    return call("write_file", file_path=name, content="x"), "Done."


def test_a_follow_up_works_in_the_folder_s_new_place(front_end, gemini, tally, folder):
    gemini.script(*write("a"))
    first = front_end.run()
    moved = folder.rename(folder.with_name("moved"))
    gemini.script(*write("b"))
    second = type(front_end)(tally, moved).follow_up(first)
    assert (second["status"], second["parent_run_id"]) == ("completed", first["run_id"])
    assert (moved / "b").exists() and not folder.exists()
    deleted = tally("runs", "--json", "--delete", first["run_id"], cwd=moved)
    assert json.loads(deleted.stdout)["kept"] == [first["run_id"]]


def test_a_copy_of_the_folder_is_another_workspace(front_end, gemini, tally, folder):
    gemini.script(*write("a"))
    first = front_end.run()
    copy = shutil.copytree(folder, folder.with_name("copy"))
    assert type(front_end)(tally, copy).follow_up(first) is None


def test_continue_takes_the_latest_run_after_each_move(gemini, tally, folder):
    (folder / "mine").touch()
    gemini.script(*write("0"))
    latest = json.loads(tally("--json", "Go").stdout)
    for name in "123":
        old, folder = folder, folder.rename(folder.with_name(f"moved-{name}"))
        old.mkdir()
        gemini.script(*write(name))
        parent, latest = latest, json.loads(tally("--json", "--continue", "Go", cwd=folder).stdout)
        assert latest["parent_run_id"] == parent["run_id"]
        assert (folder / name).exists() and list(old.iterdir()) == []


def test_a_chat_undoes_a_turn_from_before_the_move(gemini, tally, folder):
    gemini.script(*write("a"))
    tally("Go")
    moved = folder.rename(folder.with_name("moved"))
    done = tally("chat", "--continue", cwd=moved, stdin="/diff\n/undo\n")
    assert "+x" in done.stdout and done.returncode == 0 and list(moved.iterdir()) == []


def test_a_killed_run_is_shown_as_interrupted_and_can_be_resumed(gemini, tally, folder):
    (folder / "wait.py").write_text("import time; open('began', 'w'); time.sleep(20)")
    gemini.script(call("run_python_file", file_path="wait.py"), "Done.")
    command = [sys.executable, "-m", "tallystick", "--no-sandbox", "Go"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        eventually((folder / "began").exists)
        assert " running " in tally("runs").stdout
        process.kill()
    [listed] = json.loads(tally("runs", "--json").stdout)
    assert (listed["status"], listed["error"]) == ("cancelled", "interrupted")
    for args in (["runs"], ["show"], ["show", "--html"]):
        assert " interrupted" in tally(*args).stdout
    (folder / "wait.py").write_text("")
    time.sleep(0.3)
    assert tally("resume").stdout == "Done.\n"
