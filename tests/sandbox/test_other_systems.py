"""What can be checked here of the macOS profile, and of running without a launcher."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tallystick.sandbox import seatbelt
from tallystick.sandbox.detection import try_tiers
from tallystick.sandbox.direct import launch_directly
from tallystick.sandbox.output import Output
from tallystick.sandbox.tiers import Sandbox


def test_the_macos_profile_narrows_from_the_outside_in_and_quotes_no_path():
    odd = '/w/") (allow default'
    rules = {f"{odd}/.env": "hide", "/w/.git": "read", "/w": "write"}
    program, _, profile, *rest = seatbelt.wrap(["python", "a.py"], rules, "/scratch")
    assert (program, rest[-3:]) == ("/usr/bin/sandbox-exec", ["--", "python", "a.py"])
    assert profile.startswith("(version 1)\n(deny default)\n")
    assert "allow default" not in profile
    for definition in rest[1:-3:2]:
        name, _, path = definition.partition("=")
        profile = profile.replace(f'(param "{name}")', path)
    assert profile.splitlines()[-8:] == [
        "(allow file-read* file-write* file-map-executable (subpath /w))",
        f"(deny file-read-data file-write* (subpath {odd}/.env))",
        "(allow file-read* file-map-executable (subpath /w/.git))",
        "(deny file-write* (subpath /w/.git))",
        *(f"(deny file-write-unlink (literal {p}))" for p in ("/w", odd, f"{odd}/.env", "/w/.git")),
    ]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has it")
def test_a_tier_that_fails_its_trial_is_not_used_and_the_reason_is_kept():
    sandbox = try_tiers(("seatbelt",))
    assert not sandbox.confines
    assert "tier seatbelt is unavailable" in sandbox.reason


@pytest.mark.parametrize(
    ("source", "seconds", "report"),
    [("raise SystemExit(3)", 20, "exit 3"), ("import time; time.sleep(20)", 1, "limit time")],
)
async def test_without_a_launcher_a_script_still_ends(tmp_path, source, seconds, report):
    command = [sys.executable, "-Suc", f"print('hi', end=''); {source}"]
    plan = SimpleNamespace(command=command, folder=tmp_path, environment=None, seconds=seconds)
    output = Output(keep=100, flood=1000)
    assert await launch_directly(plan, output) == report
    assert output.stdout.head == b"hi"


@pytest.mark.parametrize("tier", ["A", "B", "seatbelt"])
def test_the_docs_state_every_gap_that_doctor_can_name(tier):
    docs = (Path(__file__).parents[2] / "docs/safety.md").read_text().replace("`", "")
    assert [gap for gap in Sandbox(tier, abi=1).gaps if gap not in docs] == []
