"""A workspace to run scripts in, and every way of running them that this machine offers."""

import functools
import os
import shlex
import sys
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from tallystick.sandbox.detection import try_tiers
from tallystick.sandbox.scripts import run_script, run_shell
from tallystick.sandbox.tiers import Sandbox

UNCONFINED = Sandbox("none")

_ATTEMPTS = """
import ctypes, os, resource, socket, subprocess, sys
for line in sys.argv[1:]:
    try:
        exec(line)
    except (OSError, AssertionError):
        print("denied")
    else:
        print("done")
"""


@dataclass
class Site:
    """`root` holds the workspace, Tallystick's home, and the canaries beside them."""

    root: Path
    workspace: Path
    home: Path
    by_shell: bool = False

    def put(self, path, text=""):
        file = self.workspace / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), encoding="utf-8")
        return file

    async def run(self, sandbox, source, *args, **options):
        self.put("script.py", source)
        if self.by_shell:
            return await self.shell(sandbox, shlex.join(["python", "script.py", *args]), **options)
        return await run_script(
            "script.py", args, folder=self.workspace, home=self.home, sandbox=sandbox, **options
        )

    async def shell(self, sandbox, command, **options):
        return await run_shell(
            command, folder=self.workspace, home=self.home, sandbox=sandbox, **options
        )

    async def output(self, sandbox, source, *args, **options):
        result = await self.run(sandbox, source, *args, **options)
        assert result.exit_code == 0, result.text
        return result.stdout

    async def attempt(self, sandbox, *statements):
        """The statements that succeed."""
        verdicts = (await self.output(sandbox, _ATTEMPTS, *statements)).split()
        return [line for line, said in zip(statements, verdicts, strict=True) if said == "done"]

    async def assert_denied(self, sandbox, *statements):
        """Each statement fails when confined, and as a control, succeeds when not."""
        assert await self.attempt(sandbox, *statements) == []
        assert await self.attempt(UNCONFINED, *statements) == list(statements)


@pytest.fixture
def site(tmp_path):
    root = tmp_path.resolve()
    (root / "work").mkdir()
    return Site(root, root / "work", root / "home")


@functools.cache
def _tried(tier):
    return try_tiers((tier,))


def available(name):
    """`B1` is tier B held to the first version of Landlock, as on Linux 5.13."""
    sandbox = _tried(name[0]) if name != "none" else UNCONFINED
    if name != "none" and not sandbox.confines:
        # A broken launcher looks just like a machine with no sandbox.
        if sys.platform == "linux" and name[0] in os.environ.get("REQUIRE_SANDBOX_TIERS", ""):
            pytest.fail(sandbox.reason)
        pytest.skip(sandbox.reason)
    return replace(sandbox, abi=1) if name.endswith("1") else sandbox


@pytest.fixture(params=["A", "B"])
def sandbox(request):
    return available(request.param)


@pytest.fixture(
    params=["A", "B", *(pytest.param(old, marks=pytest.mark.slow) for old in ("A1", "B1"))]
)
def any_kernel(request):
    return available(request.param)


@pytest.fixture(params=["A", "B", "none"])
def any_tier(request):
    if sys.platform != "linux":
        pytest.skip("only Linux can follow all of a script's processes")
    return available(request.param)
