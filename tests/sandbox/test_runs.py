"""Scripts in whole runs of the command, with a scripted model."""

import json

import pytest

from tests.doubles.gemini import call
from tests.sandbox.conftest import available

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
