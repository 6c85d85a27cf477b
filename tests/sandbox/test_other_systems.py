"""What can be checked here of the macOS profile, and of running without a launcher."""

import asyncio
import random
import re
import sys
from contextlib import closing
from itertools import product
from pathlib import Path
from stat import S_IFREG
from types import SimpleNamespace

import pytest

from tallystick.runtime import event_loop
from tallystick.sandbox import seatbelt
from tallystick.sandbox.detection import try_tiers
from tallystick.sandbox.direct import launch_directly
from tallystick.sandbox.launcher.plan import access_to
from tallystick.sandbox.output import Output
from tallystick.sandbox.tiers import Sandbox
from tallystick.workspace import states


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
    assert profile.splitlines()[-4:] == [
        f"(deny file-write-unlink (literal {p}))" for p in ("/w", odd, f"{odd}/.env", "/w/.git")
    ]


def allows(command, operation, path):
    """Seatbelt's reading: the last match that names the operation, or else its wildcard."""
    paths = dict(each.split("=", 1) for each in command[4:-2:2])
    clauses = re.findall(r'\((allow|deny) ([^(]+) \(subpath \(param "(\w+)"', command[2])
    for name in (operation, operation.rpartition("-")[0] + "*"):
        for verdict, operations, parameter in reversed(clauses):
            if name in operations.split() and Path(path).is_relative_to(paths[parameter]):
                return verdict == "allow"
    return False


def test_in_the_macos_profile_the_deepest_rule_decides():
    rng, names = random.Random(5), ["a", "a-b", "a.b", "b"]
    paths = ["/" + "/".join(each) for n in (1, 2, 3) for each in product(names, repeat=n)]
    for _ in range(30):
        rules = {path: rng.choice(["write", "read", "hide"]) for path in rng.sample(paths, 25)}
        command = seatbelt.wrap(["true"], rules, "/scratch")
        for path in paths:
            can = [allows(command, f"file-{each}-data", path) for each in ("read", "write")]
            access = access_to(path, rules)
            assert can == [access in ("read", "write"), access == "write"], (path, access)


def test_on_windows_a_scripts_mode_does_not_depend_on_its_name(monkeypatch):
    monkeypatch.setattr(states, "HAS_EXECUTE_BITS", False)
    by_name, when_open = (states.state_from(S_IFREG | m, 3, 1, 1, "d") for m in (0o777, 0o666))
    assert by_name == when_open != states.state_from(S_IFREG | 0o444, 3, 1, 1, "d")


def test_on_windows_postgresql_gets_the_loop_that_it_needs(monkeypatch):
    monkeypatch.setattr(event_loop, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(asyncio, "new_event_loop", lambda: "the usual one")
    assert event_loop.new_loop() == "the usual one"
    monkeypatch.setenv("TALLY_DATABASE_URL", "postgresql://")
    with closing(event_loop.new_loop()) as loop:
        assert isinstance(loop, asyncio.SelectorEventLoop)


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
    output = Output(keep=100, output_bytes=1000)
    assert await launch_directly(plan, output) == report
    assert output.stdout.head == b"hi"


@pytest.mark.parametrize("tier", ["A", "B", "seatbelt"])
def test_the_docs_state_every_gap_that_doctor_can_name(tier):
    docs = (Path(__file__).parents[2] / "docs/safety.md").read_text().replace("`", "")
    assert [gap for gap in Sandbox(tier, abi=1).gaps if gap not in docs] == []
