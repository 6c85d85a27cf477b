"""`tally undo`, after a run with a real script."""

import json

import pytest

from tallystick.core.events import Options
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.testing import ScriptedModel, call
from tests.workspace.runs import fill, picture

SCRIPT = "import os\nos.remove('data.csv')\nopen('notes.txt', 'a').write('\\x1b[2Jmore\\n')\n"
DATA = "1,2\nkey = tvly-canary-0123456789\n"


@pytest.fixture
async def before(folder):
    fill(folder, {"data.csv": DATA, "notes.txt": "notes\n"})
    seen = picture(folder)
    model = ScriptedModel(
        call("write_file", file_path="tidy.py", content=SCRIPT),
        call("run_python_file", file_path="tidy.py"),
        "Done.",
    )
    async with open_runs(load_settings(), models=[model]) as runs:
        options = Options(model=model.name, no_sandbox=True)
        await runs.drive(await runs.start("tidy up", folder, options))
    return seen


def test_a_run_is_previewed_undone_and_redone(tally, folder, before):
    after = picture(folder)
    preview = tally("undo", "--dry-run")
    assert "+1,2\n" in preview.stdout
    assert "would bring back data.csv" in preview.stdout
    assert "\x1b" not in preview.stdout
    assert picture(folder) == after
    undone = tally("undo")
    assert (undone.returncode, picture(folder)) == (0, before)
    assert (
        "  brought back data.csv\n  restored notes.txt\n  removed tidy.py\nUndid run"
        in undone.stdout
    )
    assert "Nothing to undo" in tally("undo").stdout
    assert (tally("undo", "--redo").returncode, picture(folder)) == (0, after)


def test_a_conflict_is_reported_with_status_4(tally, folder, before):
    fill(folder, {"notes.txt": "mine"})
    done = tally("undo", "--json")
    assert done.returncode == 4
    assert json.loads(done.stdout)["conflicts"] == [
        {"path": "notes.txt", "reason": "it has changed since"}
    ]
    again = tally("undo")
    assert again.returncode == 4
    assert "conflict, left alone: notes.txt" in again.stdout
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "data.csv").read_text() == DATA


def test_a_key_in_a_file_is_hidden_in_the_diff(tally, before):
    preview = tally("undo", "--dry-run", env={"TAVILY_API_KEY": "tvly-canary-0123456789"})
    assert "+key = [key hidden]" in preview.stdout
    assert "canary" not in preview.stdout
