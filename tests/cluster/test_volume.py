"""The check that all processes see the same folders."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.server.serving import eventually


@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", "0"]])
def test_another_home_is_refused(rig, serve, tally, tmp_path, command):
    serve()
    done = tally(*command, env={"TALLY_HOME": str(tmp_path / "elsewhere")})
    assert done.returncode == 2
    assert "elsewhere is not the folder that this database's other" in done.stderr


def test_a_home_can_be_replaced_as_the_message_says(rig, serve, tally, home):
    serve()
    shutil.rmtree(home)
    mark, path = re.search(r"write (\w+) into (.*)\.", tally("worker").stderr).groups()
    Path(path).write_text(f"{mark}\n")
    assert serve().get("/health").status_code == 200


def test_a_worker_without_the_workspace_stops_and_leaves_the_run_queued(rig, serve):
    early = rig.worker()
    rig.wait_for_workers(1)
    client = serve()
    rig.workspace.rmdir()
    run_id = client.start()
    for worker in (early, rig.worker()):
        assert worker.process.wait(40) == 2
        assert f"can't use {rig.workspace}" in worker.stderr
    assert client.get(f"/runs/{run_id}").json()["status"] == "running"
    eventually(lambda: rig.value("SELECT status = 'todo' FROM procrastinate_jobs"))


def test_a_workspace_on_another_file_system_has_its_own_mark(rig, serve, tally, tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        rig.workspace = Path(name)
        serve()
        (rig.workspace / ".tallystick-volume").unlink()  # As on a machine with a folder of its own.
        assert f"{name} is not the folder" in tally("worker").stderr
