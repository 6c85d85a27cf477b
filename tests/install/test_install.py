"""Installing as a user does: into an empty environment, away from the checkout, with no pins."""

import json
import os
import re
import subprocess
import zipfile
from importlib.metadata import version
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from tests.conftest import ROOT
from tests.doubles.gemini import call
from tests.install.pythons import USER_ENVIRONMENT, UV, pythons
from tests.local import tiny

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(900),
    pytest.mark.skipif(not UV, reason="no uv"),
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, input="", **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that a file missing from either is found out."""
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--out-dir", folder, ROOT, cwd=folder, env=USER_ENVIRONMENT)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel on 3.11", "git on 3.11", "wheel on newest", "git on newest"])
def installed(request, tmp_path):
    """The folder of the new environment's commands."""
    source, _, wanted = request.param.split()
    minor = 11 if wanted == "3.11" else max(pythons())
    if minor not in pythons() or (wanted == "newest" and minor == 11):
        pytest.skip(f"this machine has no other Python for {wanted}")
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    package = f"git+{ROOT.as_uri()}" if source == "git" else request.getfixturevalue("wheel")
    options = {"cwd": tmp_path, "env": USER_ENVIRONMENT}
    run(UV, "venv", "--python", pythons()[minor], "env", **options)
    run(UV, "pip", "install", "--python", "env/bin/python", package, **options)
    return tmp_path / "env/bin"


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    source = ROOT / "src"
    files = [path for path in source.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert names == {path.relative_to(source).as_posix() for path in files}
    assert "tallystick/py.typed" in names


def test_an_installed_tally_runs_goals_and_serves_its_page(installed, gemini, sample, tmp_path):
    tally = installed / "tally"
    assert version("tallystick") in run(tally, "--version").stdout

    gemini.script(call("run_python_file", file_path="main.py", args=["3 + 5"]), "It is 8.")
    done = run(tally, "--json", "Add 3 and 5.", cwd=sample)
    result = json.loads(done.stdout)
    assert [number["source"]["kind"] for number in result["numbers"]] == ["script"], result

    model = tiny.build(tmp_path / "model", tiny.chain(" Greet.\n", "Answer: Hello."))
    environment = os.environ | {"OTEL_TRACES_EXPORTER": "console"}
    done = run(tally, "-m", f"local:{model}", "Hi", cwd=sample, env=environment)
    assert (done.stdout, "without its `otel` extra" in done.stderr) == ("Hello.\n", True)

    command = [tally, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            url = next(
                m[0] for line in service.stderr if (m := re.search(r"http://[\d.:]+/", line))
            )
            page = urlopen(url).read().decode()
            assets = re.findall(r'(?:src|href)="(static/[^"]+)"', page)
            assert assets and all(urlopen(urljoin(url, asset)).read() for asset in assets)
        finally:
            service.terminate()
