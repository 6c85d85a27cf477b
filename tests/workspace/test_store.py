import random
import time

from tallystick.workspace.store import Limits
from tests.workspace.runs import Run, fill, kinds, paths


def stored(home):
    return [path.read_bytes() for path in home.glob("snapshots/*/objects/*/*")]


async def test_the_oldest_contents_of_any_workspace_make_room(tmp_path, home):
    limits, runs = Limits(store_bytes=500_000), []
    for number in range(10):
        folder = tmp_path / f"workspace-{number % 3}"
        fill(folder, {"data": random.Random(number).randbytes(100_000)})
        runs.append(Run(folder, home, limits=limits))
        await runs[-1].script((folder / "data").unlink)
        assert sum(map(len, stored(home))) <= limits.store_bytes
    assert paths((await runs[-1].undo()).restored) == ["data"]
    (left,) = (await runs[1].undo()).unrestorable
    assert "saved copy is gone" in left.reason


async def test_a_pruned_workspace_is_kept_afresh_before_its_next_script(tmp_path, home):
    limits, quiet, busy = Limits(store_bytes=150_000), tmp_path / "quiet", tmp_path / "busy"
    fill(quiet, {"data": b"q" * 100_000, "same/a": "a", "edited/a": "a", "edited/b": "b"})
    fill(busy, {"data": b"b" * 100_000})
    # Only then does a snapshot trust what it knows of a file.
    time.sleep(2.1)
    run = Run(quiet, home, limits=limits)
    await run.script(lambda: None)
    assert kinds(await run.script(lambda: fill(quiet, {"edited/a": "A"}))) == {
        "edited/a": "modified"
    }
    await Run(busy, home, limits=limits).script(lambda: None)
    assert b"q" * 100_000 not in stored(home)
    later = Run(quiet, home, limits=limits)
    await later.script((quiet / "data").unlink)
    assert (await later.undo()).is_complete
    assert (quiet / "data").read_bytes() == b"q" * 100_000


async def test_forgetting_a_run_drops_what_only_it_needed(run, folder, home):
    fill(folder, {"a": "first"})
    await run.call("write_file", file_path="a", content="second")
    later = Run(folder, home)
    await later.script(lambda: fill(folder, {"a": "third"}))
    await run.ledger.forget(run.state.run_id, "unknown")
    assert sorted(stored(home)) == [b"second", b"third"]
    assert (await later.undo()).is_complete
    await run.ledger.forget(later.state.run_id)
    assert stored(home) == []
