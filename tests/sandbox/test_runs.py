"""Scripts in whole runs of the command, with a scripted model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

import tallystick
from tallystick import testing
from tallystick.core.events import Options
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tests.doubles.gemini import call
from tests.sandbox.conftest import available
from tests.sandbox.test_interpreter import make_venv

SCRIPT = "print(repr(open('.env').read())); open('made.txt', 'w').close()"


@pytest.fixture
def run(tally, gemini, folder):
    (folder / "a.py").write_text(SCRIPT)
    (folder / ".env").write_text("OTHER=canary")
    gemini.script(call("run_python_file", file_path="a.py"), "Done.")

    def run(tier, *flags):
        return json.loads(tally("--json", *flags, "run it", env={"TALLY_SANDBOX": tier}).stdout)

    return run


@pytest.mark.parametrize("tier", ["A", "B"])
def test_a_confined_script_runs_unasked_and_its_work_is_a_change(run, tier):
    available(tier)
    result = run(tier)
    assert result["steps"][0]["result"] == "STDOUT:\n''\n"
    assert [(each["path"], each["kind"]) for each in result["changes"]] == [("made.txt", "created")]


def test_with_no_sandbox_and_nobody_to_ask_a_script_is_refused(run, folder):
    step = run("none")["steps"][0]
    assert step["is_error"]
    assert "no sandbox" in step["result"]
    assert not (folder / "made.txt").exists()


def test_the_no_sandbox_flag_runs_it_unconfined(run):
    assert run("none", "--no-sandbox")["steps"][0]["result"] == "STDOUT:\n'OTHER=canary'\n"


def test_a_module_that_a_run_writes_is_not_imported_by_the_command(tally, gemini, folder):
    plant = call("write_file", file_path="regex.py", content="open('imported', 'w')")
    gemini.script(plant, call("search_files", pattern="imported"), "Done.")
    steps = json.loads(tally("--json", "go").stdout)["steps"]
    assert steps[1]["result"] == "regex.py:1: open('imported', 'w')"
    assert not (folder / "imported").exists()
    subprocess.run([sys.executable, "-c", "import regex"], cwd=folder, check=True)
    assert (folder / "imported").exists()


def test_the_file_tools_do_not_write_to_the_commands_own_code(tally, gemini, folder):
    shutil.copytree(Path(tallystick.__file__).parent, folder / "src/tallystick")
    writes = [call("write_file", file_path=path, content="") for path in ("src/a.py", "a.py")]
    gemini.script(writes, "Done.")
    done = tally("--json", "go", env={"PYTHONPATH": str(folder / "src")})
    refused, control = json.loads(done.stdout)["steps"]
    assert "code that Tallystick itself runs" in refused["result"]
    assert not control["is_error"]


@pytest.mark.parametrize(
    ("stored", "is_followed"),
    [
        ({"owner": "folder", "neighbours": False}, True),
        ({"owner": "ann", "neighbours": True}, False),
        # As version 0.1.0 stored them.
        ({"owner": "-", "neighbours": None}, True),
        ({"owner": "folder", "neighbours": None}, False),
    ],
)
async def test_a_user_with_a_subfolder_gets_no_venv_from_outside_it(folder, stored, is_followed):
    available("B")
    make_venv(folder.parent / ".venv")
    (folder / ".venv").symlink_to("../.venv")
    (folder / "a.py").write_text("import only_here; print('found')")
    model = testing.ScriptedModel(testing.call("run_python_file", file_path="a.py"), "Done.")
    async with open_runs(load_settings(), models=[model]) as runs:
        started = await runs.prepare("go", folder, Options(model=model.name))
        state = await runs.drive(await runs.journal.create(replace(started, **stored)))
    assert state.calls[0].outcome.text.startswith("STDOUT:\nfound") == is_followed


def test_an_argument_reaches_a_script_whatever_the_locale(tally, gemini, folder):
    (folder / "a.py").write_text("import sys; print(sys.argv[1])")
    gemini.script(call("run_python_file", file_path="a.py", args=["€"]), "Done.")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = tally("--json", "--no-sandbox", "go", env=ascii_only)
    assert json.loads(done.stdout)["steps"][0]["result"] == "STDOUT:\n€\n"
