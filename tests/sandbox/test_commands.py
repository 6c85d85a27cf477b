"""Shell commands, and the environment that they get. Every canary here is the test's own."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from tallystick.core.script_options import ScriptOptions
from tallystick.sandbox.interpreter import choose_interpreter
from tallystick.sandbox.limits import Limits
from tests.sandbox.conftest import UNCONFINED

GIT = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com"]


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def make_venv(path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    return path


@pytest.fixture
def user(site, monkeypatch):
    """A home folder, with a toolchain on PATH and credentials beside it."""
    home = site.root / "user"
    program(home / ".cargo/bin/tool", 'cat "$HOME/.cargo/registry/crate"')
    program(home / ".nvm/versions/node/v1/bin/js", 'cat "$(dirname "$0")/../lib/module"')
    program(home / "project/run", "echo ran")
    for name, text in {
        ".cargo/registry/crate": "crate\n",
        ".nvm/versions/node/v1/lib/module": "module\n",
        ".cargo/credentials.toml": "canary",
        ".cargo/config.toml": "token = 'canary'",
        ".cargo/bin/.netrc": "canary",
        ".nvm/versions/node/v1/etc/npmrc": "canary",
        "project/settings.ini": "canary",
        "project/private/key": "canary",
        ".ssh/id": "canary",
    }.items():
        site.put(home / name, text)
    entries = [home / ".cargo/bin", home / ".nvm/versions/node/v1/bin", home / "project", home]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, entries), os.defpath]))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("CARGO_HOME", raising=False)
    return home


async def test_toolchains_run_without_their_credentials(site, sandbox, user):
    assert (await site.shell(sandbox, "tool; js; run")).stdout == "crate\nmodule\nran\n"
    canaries = [p for p in user.rglob("*") if p.is_file() and "canary" in p.read_text()]
    everything = f"cat {' '.join(map(str, canaries))} ~/.cargo/credentials.toml"
    assert "canary" not in (await site.shell(sandbox, everything)).stdout
    assert (await site.shell(UNCONFINED, everything)).stdout.count("canary") == 8


async def test_a_link_on_path_that_a_script_made_opens_nothing(site, sandbox, monkeypatch):
    canary = site.put("../outside/bin/data", "canary")
    (site.workspace / "bin").symlink_to(canary.parent)
    monkeypatch.setenv("PATH", f"{site.workspace / 'bin'}:{os.defpath}")
    assert (await site.shell(sandbox, f"cat {canary}")).exit_code == 1


async def test_a_path_outside_is_named_with_the_flag_that_opens_it(site, sandbox):
    data = site.put(site.root / "data/rates.txt", "1.25")
    site.put("../data/.env", "canary")
    refused = await site.shell(sandbox, f"cat {data}")
    assert f"--allow-read {data}" in refused.text
    options = ScriptOptions(allow_read=(str(data.parent),))
    allowed = await site.shell(sandbox, f"cat {data} ../data/.env; : > {data}", options=options)
    assert (allowed.stdout, data.read_text()) == ("1.25", "1.25")


async def test_a_withheld_env_file_is_named_and_can_be_allowed(site, sandbox):
    fixture = site.put("tests/.env", "FOO=bar")
    site.put(".env", "canary")
    assert "withheld .env, tests/.env" in (await site.shell(sandbox, "grep FOO tests/.env")).text
    assert (await site.shell(sandbox, "true")).hints == ()
    for path in (fixture, fixture.parent):
        options = ScriptOptions(allow_read=(str(path),))
        assert (
            await site.shell(sandbox, "cat tests/.env .env", options=options)
        ).stdout == "FOO=bar"
    options = ScriptOptions(allow_read=(str(site.root),))
    assert (await site.shell(sandbox, "cat tests/.env .env", options=options)).stdout == ""


async def test_no_network_is_named(site, sandbox):
    connect = "python -c \"import socket; socket.create_connection(('127.0.0.1', PORT))\""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = await site.shell(sandbox, connect.replace("PORT", str(listener.getsockname()[1])))
    assert "no network" in result.text and "--no-sandbox" in result.text


async def test_an_ordinary_failure_gets_no_hint(site, sandbox):
    assert (await site.shell(sandbox, "cat missing.txt ./other/x; nothing-such")).hints == ()


async def test_only_named_variables_are_passed_on(site, any_tier, monkeypatch):
    monkeypatch.setenv("WANTED", "yes")
    monkeypatch.setenv("OTHER", "canary")
    options = ScriptOptions(env=("WANTED",))
    result = await site.shell(any_tier, 'echo "$WANTED$OTHER $HOME"', options=options)
    wanted, home = result.stdout.split()
    assert wanted == "yes" and (home == os.environ["HOME"]) == (not any_tier.confines)


async def test_a_pipeline_ends_and_a_tests_failure_passes_through_it(site, any_tier):
    assert (await site.shell(any_tier, "yes | head -1")).text == "STDOUT:\ny\n"
    site.put("tests.py", "raise SystemExit(3)")
    assert (await site.shell(any_tier, "python tests.py | tail")).exit_code == 3


async def test_children_end_with_the_command(site, any_tier):
    await site.shell(
        any_tier, "setsid sh -c 'while :; do echo >> beat; sleep 0.01; done' & sleep 0.2"
    )
    size = (site.workspace / "beat").stat().st_size
    await site.shell(any_tier, "sleep 0.2")
    assert (site.workspace / "beat").stat().st_size == size > 0


async def test_a_long_command_reports_its_latest_line_and_is_stopped(site, sandbox):
    heard = []
    result = await site.shell(
        sandbox,
        "echo one; echo two; sleep 60",
        limits=Limits(seconds=2.5),
        options=ScriptOptions(seconds=2.5),
        on_output=lambda _, line: heard.append(line),
    )
    assert heard[0] == "two" and result.exit_code is None
    assert "timed out after 2.5 seconds" in result.text and "--timeout" in result.text


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
async def test_a_program_is_built_and_run_in_a_repository(site, sandbox):
    site.put(".git/HEAD")
    site.put("a.c", "int main(void) { return 7; }")
    assert (await site.shell(sandbox, "mkdir out && cc a.c -o out/a && out/a")).exit_code == 7


async def test_git_reads_in_a_linked_worktree_and_changes_nothing(site, sandbox):
    main = site.put(site.root / "main/a.txt", "one\n").parent
    site.workspace.rmdir()
    for args in (["init"], ["add", "."], ["commit", "-m", "First"], ["worktree", "add", "../work"]):
        subprocess.run([*GIT, *args], cwd=main, check=True, capture_output=True)
    site.put("a.txt", "two\n")
    site.put("../main/private.txt", "canary")
    read = await site.shell(sandbox, "git status -s && git diff && git log && git blame a.txt")
    assert read.exit_code == 0 and all(s in read.stdout for s in (" M a.txt", "+two", "First"))
    for attempt in (
        "git config core.pager x",
        "git add a.txt",
        f"touch {main}/.git/hooks/pre-commit",
        f"cat {main}/private.txt",
    ):
        assert (await site.shell(sandbox, attempt)).exit_code != 0, attempt


async def test_a_git_file_cannot_open_a_repository_that_does_not_list_it(site, sandbox):
    config = site.put("../other/.git/config", "canary")
    site.put("../other/.git/worktrees/w/gitdir", "/somewhere/else/.git")
    site.put(".git", f"gitdir: {config.parent}/worktrees/w")
    assert (await site.shell(sandbox, f"cat {config}")).exit_code == 1


async def test_the_users_environment_is_chosen_in_order(site, sandbox, monkeypatch):
    async def prefix(**options):
        command = "python -c 'import sys; print(sys.prefix, end=\"\")'"
        return (await site.shell(sandbox, command, options=ScriptOptions(**options))).stdout

    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert await prefix() == sys.prefix
    for path in (site.workspace / "venv", site.workspace / ".venv"):
        assert str(make_venv(path)) == await prefix()
    active = make_venv(site.root / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(active))
    assert await prefix() == str(active)
    assert choose_interpreter(site.workspace, has_neighbours=True).environment.name == ".venv"
    named = make_venv(site.root / "named")
    assert (
        await prefix(python=str(named)) == await prefix(python=f"{named}/bin/python") == str(named)
    )
