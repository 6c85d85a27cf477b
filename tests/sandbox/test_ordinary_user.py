"""When root runs the tests, the sandbox's are run again as a user with no privileges."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import tallystick
from tests.sandbox.conftest import available

NOBODY = 65534
TESTS = ("guards", "interpreter", "limits", "ordinary_scripts", "commands")


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root on Linux")
def test_the_sandbox_holds_and_scripts_work_for_an_ordinary_user():
    available("B")
    # The tests' own Python may be under /root, so the user gets a copy of its packages.
    name = "python{}.{}".format(*sys.version_info)
    python = shutil.which(name, path="/usr/local/bin:/usr/bin")
    if python is None:
        pytest.skip(f"no system-wide {name}")
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        top.chmod(0o755)
        subprocess.run([python, "-m", "venv", "--without-pip", top / "env"], check=True)
        packages = top / "env/lib" / name / "site-packages"
        shutil.copytree(
            sysconfig.get_path("purelib"),
            packages,
            ignore=shutil.ignore_patterns("*.pth", "tallystick"),
            copy_function=link_or_copy,
            dirs_exist_ok=True,
        )
        shutil.copytree(Path(tallystick.__file__).parent, packages / "tallystick")
        shutil.copytree(Path(__file__).parent, top / "tests/sandbox")
        (top / "tests/__init__.py").touch()
        (top / "own").mkdir()
        os.chown(top / "own", NOBODY, NOBODY)
        done = subprocess.run(
            [
                *(top / "env/bin/python", "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider"),
                *("--asyncio-mode=auto", "-m", "", f"--basetemp={top}/own/tests"),
                *(f"tests/sandbox/test_{each}.py" for each in TESTS),
            ],
            cwd=top,
            env={
                "HOME": str(top / "own"),
                "PATH": "/usr/bin:/bin",
                "REQUIRE_SANDBOX_TIERS": "B" + os.environ.get("REQUIRE_SANDBOX_TIERS", ""),
            },
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
    print(done.stdout, done.stderr)
    assert done.returncode == 0
