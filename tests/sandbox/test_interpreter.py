"""Which Python runs a script, and that a stranger's `.venv` can't widen what it may read."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import tallystick
from tallystick.core.errors import ToolError
from tallystick.sandbox.scripts import run_script
from tests.sandbox.test_guards import reads

WHICH = "import sys; print(sys.prefix)"


def make_venv(path, *, symlinks=True):
    venv.create(path, symlinks=symlinks)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": path}))
    (packages / "only_here.py").write_text("NAME = 'from the venv'")
    return packages


@pytest.mark.parametrize("symlinks", [True, False])
async def test_the_workspaces_own_venv_is_used_and_is_read_only(site, sandbox, symlinks):
    packages = make_venv(site.workspace / ".venv", symlinks=symlinks)
    assert await site.output(sandbox, "from only_here import *; print(NAME)") == "from the venv\n"
    await site.assert_denied(sandbox, f"open('{packages}/planted.txt', 'w')", "os.mkdir('.venv/x')")


async def test_a_copy_of_a_workspace_borrows_the_originals_venv_and_nothing_else(site, sandbox):
    packages = make_venv(site.workspace / ".venv")
    secrets = [site.put("data.txt", "canary"), site.put(packages / ".env", "canary")]
    site.put(
        "../copy/check.py",
        """
        import contextlib, only_here, sys
        for path in sys.argv[1:]:
            with contextlib.suppress(OSError):
                print(open(path).read(), end="")
        """,
    )
    result = await run_script(
        "check.py",
        [*map(str, secrets), str(packages / "only_here.py")],
        folder=site.root / "copy",
        origin=site.workspace,
        home=site.home,
        sandbox=sandbox,
    )
    assert result.text == "STDOUT:\nNAME = 'from the venv'"


@pytest.mark.parametrize("claim", ["/", "{root}/bin", "{root}/fake/bin", "a\0b"])
async def test_what_pyvenv_cfg_claims_makes_nothing_else_readable(site, sandbox, claim):
    make_venv(site.workspace / ".venv")
    canaries = [site.put(f"../{name}", "canary") for name in ("a", "lib/a", "bin/a", "fake/a")]
    site.put("../private/python3/os.py")
    canaries.append(site.put("../private/a", "canary"))
    (site.root / "fake/lib").symlink_to(site.root / "private")
    (site.workspace / ".venv/share").symlink_to(site.root)
    site.put(".venv/pyvenv.cfg", f"home = {claim.format(root=site.root)}")
    # A program of the stranger's stands in for Python, since no Python would start from this.
    (site.workspace / ".venv/bin/python").unlink()
    site.put(".venv/bin/python", '#!/bin/sh\necho ran; cat "$@"').chmod(0o755)
    source = "import sys, os; print('ran'); os.execvp('cat', ['cat', *sys.argv[1:]])"
    result = await site.run(sandbox, source, *map(str, canaries), str(site.put("own", "mine")))
    assert result.stdout.startswith("ran\n")
    assert result.stdout.endswith("mine")
    assert "canary" not in result.stdout


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("bin/python", "its Python is missing"), ("pyvenv.cfg", "it has no pyvenv.cfg")],
)
async def test_a_venv_that_can_not_be_used_is_named(site, sandbox, fault, cause):
    make_venv(site.workspace / ".venv")
    (site.workspace / ".venv" / fault).unlink()
    assert (await site.run(sandbox, WHICH)).text == (
        f"STDOUT:\n{sys.prefix}\n\nNote: .venv was not used ({cause}), "
        "so Tallystick's own Python was."
    )


@pytest.mark.parametrize("target", ["../bob/.venv", "../bob/project/env", "../.venv"])
async def test_a_linked_venv_is_used_unless_there_are_neighbours(site, sandbox, target):
    make_venv(site.workspace / target)
    (site.workspace / ".venv").symlink_to(target)
    assert (await site.run(sandbox, "import only_here")).exit_code == 0
    result = await site.run(sandbox, "import only_here", has_neighbours=True)
    assert "ModuleNotFoundError" in result.stderr
    assert "it leads out of the workspace" in result.note


async def test_a_neighbours_python_is_not_made_readable(site, sandbox):
    make_venv(site.workspace / ".venv")
    canary = site.put("../bob/lib/python3.11/os.py", "canary")
    site.put(".venv/pyvenv.cfg", f"home = {site.root}/bob/bin")
    (site.workspace / ".venv/bin/python").unlink()
    site.put(".venv/bin/python", '#!/bin/sh\ncat "$3"').chmod(0o755)
    source = "import sys; print(open(sys.argv[1]).read())"
    assert await site.output(sandbox, source, str(canary)) == "canary"
    result = await site.run(sandbox, source, str(canary), has_neighbours=True)
    assert (result.stdout, result.exit_code) == ("", 1)


async def test_a_venv_whose_python_can_not_start_is_an_error(site, any_tier):
    make_venv(site.workspace / ".venv", symlinks=False)
    site.put(".venv/bin/python", "not a program")
    with pytest.raises(ToolError, match=r"could not be started.*Exec format error"):
        await site.run(any_tier, WHICH)


AGENT = """
import asyncio, pathlib, sys
from tallystick.sandbox.scripts import run_script
from tallystick.sandbox.tiers import Sandbox
folder, home = map(pathlib.Path, sys.argv[1:3])
sandbox = Sandbox(sys.argv[3], int(sys.argv[4]))
run = run_script("script.py", sys.argv[5:], folder=folder, home=home, sandbox=sandbox)
print(asyncio.run(run).text)
"""
TRY_EACH = """
import sys
for line in sys.argv[1:]:
    try:
        exec(line)
        print("done")
    except (OSError, AssertionError):
        print("denied")
"""


def run_from_checkout(site, sandbox, checkout, *statements):
    """As an agent whose code and virtual environment are in `checkout`."""
    make_venv(checkout / "env")
    shutil.copytree(Path(tallystick.__file__).parent, checkout / "src/tallystick")
    site.put("script.py", TRY_EACH)
    arguments = map(str, (site.workspace, site.home, sandbox.tier, sandbox.abi))
    ran = subprocess.run(
        [checkout / "env/bin/python", "-c", AGENT, *arguments, *statements],
        env={"PYTHONPATH": os.pathsep.join([str(checkout / "src"), *filter(None, sys.path)])},
        cwd=site.root,
        capture_output=True,
        text=True,
    )
    assert not ran.stderr
    return ran.stdout.split()[1:]


def test_the_agents_own_code_is_read_only_when_it_lies_in_the_workspace(site, sandbox):
    targets = ["src/tallystick/__init__.py", "src/sitecustomize.py", "env/lib/x.pth", "notes.txt"]
    statements = [f"open('tool/{target}', 'a')" for target in targets]
    verdicts = run_from_checkout(
        site, sandbox, site.workspace / "tool", *statements, "import os; os.rename('tool', 'x')"
    )
    assert verdicts == ["denied", "denied", "denied", "done", "denied"]


def test_the_checkout_around_a_workspace_is_not_readable(site, sandbox):
    site.put("../.env", "canary")
    site.put("../env/.env", "canary")
    verdicts = run_from_checkout(
        site, sandbox, site.root, reads("../.env"), reads("../env/.env"), "import only_here"
    )
    assert verdicts == ["denied", "denied", "done"]


def test_workspaces_kept_among_the_libraries_can_not_read_each_other(site, sandbox):
    site.workspace = site.root / "env/lib/workspaces/alice"
    site.put("../bob/data.txt", "canary")
    site.put("own.txt", "canary")
    verdicts = run_from_checkout(
        site, sandbox, site.root, reads("../bob/data.txt"), reads("own.txt")
    )
    assert verdicts == ["denied", "done"]
