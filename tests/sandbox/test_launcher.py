"""The launcher by itself: a plan goes in, and a report comes out.

The agent starts it with `-I -S`, where coverage can't follow. Here it runs under coverage
whenever the tests do.
"""

import marshal
import os
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import coverage
import pytest

import tallystick
from tallystick.sandbox.folders import Places
from tallystick.sandbox.interpreter import own_interpreter
from tallystick.sandbox.launcher.plan import READ, WRITE
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.planning import make_plan
from tests.sandbox.conftest import available
from tests.sandbox.test_ordinary_scripts import FILE_WORK, FILE_WORK_OUTPUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="plans for Linux")

BOOT = "from tallystick.sandbox.launcher.main import main; main()"


@pytest.fixture
def launch(site, pytestconfig):
    measuring = coverage.Coverage.current()
    data, scratch = site.root / "coverage", site.root / "scratch"
    data.mkdir()
    scratch.mkdir()
    config = f"[run]\ndata_file = {data}/data\nparallel = true\npatch = _exit, execv\n"
    settings = site.put("../coveragerc", config + "source_pkgs = tallystick")

    def run(tier, source, **changes):
        site.put("script.py", textwrap.dedent(source))
        places = Places(site.workspace, site.workspace, site.home, scratch)
        argv = [str(own_interpreter().executable), "script.py"]
        plan = make_plan(own_interpreter(), argv, places, available(tier), Limits())
        plan.rules |= {str(data): WRITE, str(Path(tallystick.__file__).parent): READ}
        environment = {"PYTHONPATH": os.pathsep.join(sys.path)}
        if measuring:
            environment["COVERAGE_PROCESS_START"] = str(settings)
        (agent, launcher), (line, far_end) = socket.socketpair(), socket.socketpair()
        with launcher, line, (site.root / "output").open("w+") as output:
            with agent, far_end:
                socket.send_fds(agent, [b"."], [far_end.fileno(), output.fileno(), 2])
            line.sendall(marshal.dumps(vars(plan) | changes))
            subprocess.run(
                [sys.executable, "-c", BOOT], stdin=launcher, env=environment, check=True
            )
            report = b"".join(iter(lambda: line.recv(9999), b""))
            assert not scratch.exists()
            output.seek(0)
            return report.partition(b"\0")[0].decode(), output.read()

    yield run
    if measuring:
        for file in data.iterdir():
            shutil.move(file, pytestconfig.invocation_params.dir / f".coverage{file.name[4:]}")


@pytest.mark.parametrize("tier", ["A", "B", "B1", "none"])
def test_a_finished_script_is_reported_with_its_exit_code(site, launch, tier):
    for name in (".env", ".git/config", "api/.env"):
        site.put(name, "x")
    assert launch(tier, FILE_WORK + "    raise SystemExit(3)") == ("exit 3", FILE_WORK_OUTPUT)


@pytest.mark.parametrize("tier", ["A", "B"])
def test_the_rules_are_enforced_and_the_private_folder_is_removed(site, launch, tier):
    site.home = site.put("data/home/journal", "canary").parent
    site.put("real", "canary")
    (site.workspace / ".env").symlink_to("real")
    source = """
        import multiprocessing, os
        multiprocessing.Lock()
        os.makedirs(os.environ["TMPDIR"] + "/locked/inner")
        os.chmod(os.environ["TMPDIR"] + "/locked", 0)
        print(repr(open(".env").read()))
        for action in (lambda: os.chmod(".env", 0), lambda: os.rename("data", "x")):
            try:
                action()
            except OSError:
                print("denied")
    """
    assert launch(tier, source) == ("exit 0", "''\ndenied\ndenied\n")


@pytest.mark.parametrize(
    ("limit", "report"),
    [({"seconds": 0.3}, "time"), ({"processes": 2}, "processes"), ({"memory": 60 << 20}, "memory")],
)
def test_a_limit_is_reported_by_name(launch, limit, report):
    source = """
        import os, time
        os.fork() or os.setsid()
        os.fork()
        held = b"x" * (20 << 20)
        time.sleep(20)
    """
    assert launch("B", source, **limit) == (f"limit {report}", "")


@pytest.mark.parametrize("tier", ["A", "B"])
def test_a_script_never_runs_if_its_confinement_fails(site, launch, tier):
    report, output = launch(tier, "print('ran')", rules={"/" + "x" * 5000: "write"})
    assert report.startswith("failed ")
    assert output == ""
