"""`tally doctor`, run as a user runs it."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.sandbox.conftest import available


def test_doctor_shows_the_tier_its_gaps_and_the_model(tally, folder):
    available("B")
    done = tally("doctor", env={"TALLY_SANDBOX": "B"})
    assert done.returncode == 0
    for expected in ("tier B", "TALLY_SANDBOX is B", "- fill the disk", str(folder), "local"):
        assert expected in done.stdout


def test_doctor_says_when_there_is_no_sandbox_and_the_model_lacks_its_key(tally):
    done = tally("doctor", env={"TALLY_SANDBOX": "none", "TALLY_MODEL": "gemini-3.8-flash"})
    assert "Sandbox    none" in done.stdout
    assert "read your files and keys" in done.stdout
    assert "needs a key" in done.stdout


def test_doctor_shows_no_part_of_any_key(tally, folder):
    (folder / ".env").write_text("GEMINI_API_KEY=canary-gemini\nAPI_KEY=canary\n")
    env = {
        "TALLY_API_KEYS": "ann:canary-ann",
        "TALLY_DATABASE_URL": "postgresql://ann:canary@127.0.0.1/runs",
        "OPENAI_BASE_URL": "http://ann:canary@127.0.0.1:1/v1/?key=canary",
    }
    text, as_json = tally("doctor", env=env), tally("doctor", "--json", env=env)
    assert "canary" not in text.stdout + text.stderr + as_json.stdout
    settings = json.loads(as_json.stdout)["settings"]
    assert settings["GEMINI_API_KEY"] == "set (hidden)"
    assert settings["TAVILY_API_KEY"] is None
    assert settings["OPENAI_BASE_URL"] == "http://127.0.0.1:1/v1/"


def test_an_env_file_can_not_turn_the_sandbox_off(tally, folder):
    available("B")
    (folder / ".env").write_text("TALLY_SANDBOX=none\n")
    done = tally("doctor", "--json")
    assert json.loads(done.stdout)["sandbox"]["tier"] in ("A", "B")
    assert "Ignoring TALLY_SANDBOX" in done.stderr


def test_doctor_names_a_venv_that_can_not_be_used(tally, folder):
    (folder / "other/.venv").mkdir(parents=True)
    report = json.loads(tally("doctor", "-w", "other", "--json").stdout)
    assert report["workspace"] == str(folder / "other")
    assert "its Python is missing" in report["scripts"]["note"]


def test_tier_b_is_chosen_and_explained_where_namespaces_are_denied(folder):
    available("A")
    if not (shutil.which("unshare") and shutil.which("setpriv")):
        pytest.skip("needs util-linux")
    # The limit is set in a user namespace of the test's own, so the machine is not affected.
    deny = 'echo 0 > /proc/sys/user/max_user_namespaces && exec setpriv --bounding-set -all "$@"'
    doctor = [sys.executable, "-m", "tallystick", "doctor", "--json"]
    done = subprocess.run(
        ["unshare", "-Ur", "sh", "-c", deny, "sh", *doctor], cwd=folder, capture_output=True
    )
    sandbox = json.loads(done.stdout)["sandbox"]
    assert sandbox["tier"] == "B"
    assert sandbox["reason"] == "tier A is unavailable: this system denies user namespaces"
