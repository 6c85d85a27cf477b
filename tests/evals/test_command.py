"""The evals' command, on the Gemini double."""

import json
import subprocess
import sys

from tests.conftest import ROOT
from tests.doubles.gemini import call, over_quota


def evals(*args):
    command = [sys.executable, "-m", "evals", *map(str, args)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_it_tells_a_pass_from_a_flagged_and_an_unflagged_failure(gemini, tmp_path):
    gemini.script("I made it.", call("calculator", expression="15% of 2847"), "It is 427.05.")
    gemini.script("It is 141.73.", "It is 141.73.")
    done = evals("--keep", tmp_path / "kept", "first-create", "first-percent", "first-root")
    *lines, last = done.stdout.splitlines()
    assert [line.partition(" s  ")[2] for line in lines] == ["FAIL", "pass", "FAIL, flagged"]
    assert last.startswith("first: 1/3 passed; 1 failed with nothing flagged")
    kept = json.loads((tmp_path / "kept/first-percent.json").read_text())
    assert kept["answer"] == "It is 427.05."


def test_only_the_total_of_the_set_aside_goals_is_shown(gemini):
    gemini.respond = lambda body: "Done."
    (line,) = evals("--part", "set-aside", "money").stdout.splitlines()
    assert line.startswith("set-aside: 0/2 passed")


def test_a_spent_quota_is_an_error_and_not_a_low_score(gemini):
    gemini.script(call("get_files_info"), over_quota("Day", "3600s"))
    done = evals("first-list")
    assert (done.returncode, done.stdout) == (1, "")
    assert "can't be measured" in done.stderr


def test_wrong_usage_is_named(tmp_path):
    assert "no goal has such a name" in evals("nothing").stderr
    assert "already exists" in evals("--keep", tmp_path).stderr
    assert "needs a local model" in evals("--baseline", "-m", "gemini-3.8-flash").stderr
