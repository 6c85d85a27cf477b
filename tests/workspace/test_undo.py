import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from tallystick.core.errors import UsageError
from tallystick.workspace.store import Limits
from tests.workspace.runs import Run, fill, kinds, no_room_for_files_over, paths, picture

SMALL = Limits(file_bytes=100)
LARGE = "x" * 200
NOBODY = 65534


async def test_a_scripts_work_is_observed_undone_and_redone(run, folder):
    odd = os.fsdecode(b"caf\xe9")
    fill(folder, {".gitignore": "data", "data/a.csv": "1\r\n", "b": "b", "c": "c", odd: "odd"})
    (folder / "link").symlink_to(odd)
    (folder / "empty").mkdir(0o700)
    before = picture(folder)

    def work():
        shutil.rmtree(folder / "data")
        fill(folder, {"b": "B", "new/d": "d", odd: "even"})
        (folder / "c").chmod(0o755)
        (folder / "link").unlink()
        (folder / "empty").rmdir()
        os.mkfifo(folder / "pipe")

    outcome = await run.script(work)
    assert msgspec.json.decode(msgspec.json.encode(outcome), type=type(outcome)) == outcome
    assert kinds(outcome) == (
        dict.fromkeys(["data", "data/a.csv", "link", "empty"], "deleted")
        | dict.fromkeys(["b", "c", r"caf\xe9"], "modified")
        | dict.fromkeys(["new", "new/d", "pipe"], "created")
    )
    after = picture(folder)
    assert (await run.undo()).is_complete
    assert picture(folder) == before
    assert (await run.undo()).restored == ()
    assert paths((await run.undo(redo=True)).unrestorable) == ["pipe"]
    del after["pipe"]
    assert picture(folder) == after


async def test_a_dry_run_shows_the_diff_and_changes_nothing(run, folder):
    fill(folder, {"a": "old\n"})
    await run.call("write_file", file_path="a", content="new\n")
    report = await run.undo(dry_run=True)
    assert report.diff == "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-new\n+old\n"
    assert ((folder / "a").read_text(), run.lease.events) == ("new\n", [])


async def test_a_run_that_only_reads_takes_no_snapshot(run, home):
    await run.call("get_files_info")
    assert (await run.undo()).restored == ()
    assert not home.exists()


async def test_a_file_edited_since_is_left_until_the_edit_is_gone(run, folder):
    await run.script(lambda: fill(folder, {"out/a": "run", "b": "run"}))
    after = picture(folder)
    fill(folder, {"out/a": "own"})
    report = await run.undo()
    assert (paths(report.restored), paths(report.conflicts)) == (["b"], ["out/a"])
    assert (folder / "out/a").read_text() == "own"
    fill(folder, {"out/a": "run"})
    assert paths((await run.undo()).restored) == ["out", "out/a"]
    assert picture(folder) == {}
    await run.undo(redo=True)
    assert picture(folder) == after


async def test_a_new_folder_stays_while_it_holds_someone_elses_file(run, folder):
    await run.call("write_file", file_path="out/a", content="run")
    fill(folder, {"out/mine": "mine"})
    assert paths((await run.undo()).conflicts) == ["out"]
    assert os.listdir(folder / "out") == ["mine"]


async def test_an_edit_between_two_calls_is_not_erased(run, folder):
    await run.call("write_file", file_path="log", content="run\n")
    fill(folder, {"log": "run\nmine\n"})
    await run.call("write_file", file_path="log", content="run\n", append=True)
    assert paths((await run.undo()).conflicts) == ["log"]
    assert "mine" in (folder / "log").read_text()


async def test_a_redo_leaves_later_edits_alone(run, folder):
    fill(folder, {"a": "old"})
    await run.call("write_file", file_path="a", content="new")
    await run.undo()
    fill(folder, {"a": "mine"})
    assert paths((await run.undo(redo=True)).conflicts) == ["a"]
    assert (folder / "a").read_text() == "mine"


async def test_a_run_that_went_on_after_an_undo_is_undone_back_to_that_point(run, folder):
    await run.script(lambda: fill(folder, {"a": "first", "b": "first"}))
    await run.undo()
    fill(folder, {"a": "mine"})
    await run.script(lambda: fill(folder, {"a": "second"}))
    assert (await run.undo()).is_complete
    assert (folder / "a").read_text() == "mine"
    await run.undo(redo=True)
    assert {path: data for path, (_, data) in picture(folder).items()} == {"a": b"second"}


async def test_an_undo_does_not_write_through_a_link(run, folder, outside):
    fill(folder, {"sub/a": "a"})
    await run.script((folder / "sub/a").unlink)
    (folder / "sub").rmdir()
    (folder / "sub").symlink_to(outside)
    assert paths((await run.undo()).conflicts) == ["sub/a"]
    assert os.listdir(outside) == ["canary.txt"]


async def test_an_edit_that_keeps_size_and_mtime_is_still_seen(run, folder):
    fill(folder, {"a": "one"})
    os.utime(folder / "a", (1, 1))

    def work():
        fill(folder, {"a": "two"})
        os.utime(folder / "a", (1, 1))

    assert kinds(await run.script(work)) == {"a": "modified"}
    assert kinds(await run.script((folder / "a").touch)) == {}


async def test_read_only_folders_are_restored(run, folder):
    fill(folder, {"kept/a": "a"})
    (folder / "kept").chmod(0o555)
    before = picture(folder)

    def work():
        fill(folder, {"kept/a": "changed", "made/b": "b"})
        (folder / "made").chmod(0o500)

    await run.script(work)
    assert (await run.undo()).is_complete
    assert picture(folder) == before


async def test_what_a_closed_folder_held_is_never_taken_for_new(run, folder):
    fill(folder, {"closed/deep/a": "precious"})
    (folder / "closed").chmod(0)
    assert kinds(await run.script(lambda: (folder / "closed").chmod(0o755))) == {
        "closed": "modified"
    }
    await run.undo()
    (folder / "closed").chmod(0o755)
    assert (folder / "closed/deep/a").read_text() == "precious"


async def test_what_was_not_kept_is_named_and_never_deleted_as_new(folder, home):
    fill(folder, {"big": LARGE, "still": LARGE, "node_modules/m.js": "m", "a": "a"})
    run = Run(folder, home, limits=SMALL)

    def work():
        shutil.copy(folder / "big", folder / "copy")
        (folder / "big").unlink()
        fill(folder, {"node_modules/m.js": "changed", "a": "changed"})

    assert "undo can't restore them: big, node_modules/m.js" in (await run.script(work)).text
    report = await run.undo()
    assert paths(report.restored) == ["a"]
    assert paths(report.unrestorable) == ["big", "copy", "node_modules/m.js"]
    assert (folder / "copy").read_text() == (folder / "still").read_text() == LARGE


async def test_large_files_are_moved_back_and_new_ones_removed(folder, home):
    fill(folder, {"film": LARGE, "other": LARGE + "y", "small": "s", "mode": LARGE})
    before = picture(folder)
    run = Run(folder, home, limits=SMALL)

    def work():
        fill(folder, {"videos/new": LARGE + "new"})
        (folder / "film").rename(folder / "videos/film")
        (folder / "other").rename(folder / "small")
        (folder / "mode").chmod(0o600)

    assert (await run.script(work)).text == "ran"
    after = picture(folder)
    assert (await run.undo()).is_complete
    assert picture(folder) == before
    assert (await run.undo(redo=True)).is_complete
    assert picture(folder) == after


async def test_a_tool_does_not_write_a_file_too_large_to_keep(folder, home):
    fill(folder, {"big": LARGE})
    outcome = await Run(folder, home, limits=SMALL).call("write_file", file_path="big", content="")
    assert "that undo keeps of one file" in outcome.text
    assert (folder / "big").read_text() == LARGE


async def test_a_workspace_too_large_to_keep_has_its_smallest_files_kept(folder, home):
    fill(folder, {"a": "a" * 50, "b": "b" * 10, "c": "c" * 30, "d": "d" * 40})
    run = Run(folder, home, limits=Limits(snapshot_bytes=45))
    outcome = await run.script(lambda: [(folder / name).unlink() for name in "abc"])
    assert kinds(outcome) == dict.fromkeys("abc", "deleted")
    report = await run.undo()
    assert (paths(report.restored), paths(report.unrestorable)) == (["b", "c"], ["a"])


async def test_changes_to_what_git_runs_are_reported_and_undone(run, folder):
    fill(
        folder, {".git/config": "[core]", ".git/index": "1", ".git/hooks/x": "", "v/.git/HEAD": "h"}
    )

    def work():
        fill(folder, {".git/config": "x", ".git/hooks/pre-commit": "x", ".git/index": "22"})
        fill(folder, {".git/objects/ab/cd": "object"})
        shutil.rmtree(folder / "v")

    outcome = await run.script(work)
    assert "Warning" in outcome.text
    assert ".git/config, .git/hooks/pre-commit" in outcome.text
    assert paths((await run.undo()).unrestorable) == [".git/objects/ab/cd"]
    assert (folder / ".git/config").read_text() == "[core]"
    assert os.listdir(folder / ".git/hooks") == ["x"]
    assert (folder / "v/.git/HEAD").read_text() == "h"


async def test_a_repository_or_environment_that_the_run_made_is_removed(run, folder):
    made = [".git/index", ".git/objects/a", ".venv/CACHEDIR.TAG", ".venv/bin/python"]
    await run.script(lambda: fill(folder, dict.fromkeys(made, "x")))
    assert (await run.undo()).is_complete
    assert picture(folder) == {}


@contextmanager
def as_an_ordinary_owner_of(top):
    """Root can read any folder, so it hands this one to a user with no privileges."""
    user = os.geteuid()
    owner = user or NOBODY
    for path in [top, *top.rglob("*")]:
        os.chown(path, owner, -1)
    os.seteuid(owner)
    try:
        yield
    finally:
        os.seteuid(user)


async def test_a_cache_that_cannot_be_read_is_left_and_the_rest_is_undone():
    with tempfile.TemporaryDirectory() as top:
        folder = Path(top, "workspace")
        fill(folder, {"cache/CACHEDIR.TAG": "", "cache/part/old": ""})
        run = Run(folder, Path(top, "home"))
        await run.script(lambda: fill(folder, {"made": "x", "cache/part/new": "x"}))
        with as_an_ordinary_owner_of(Path(top)):
            (folder / "cache/part").chmod(0)
            report = await run.undo()
    assert (paths(report.restored), report.caches) == (["made"], ("cache",))
    assert report.is_complete


async def test_a_damaged_copy_is_not_passed_off_as_restored(run, folder, home):
    fill(folder, {"a": "old"})
    await run.call("write_file", file_path="a", content="new")
    (copy,) = [path for path in home.glob("snapshots/*/objects/*/*") if path.read_text() == "old"]
    copy.write_text("bad")
    (left,) = (await run.undo()).unrestorable
    assert (left.path, left.reason) == ("a", "its saved copy is damaged")
    assert os.listdir(folder) == ["a"]
    assert (folder / "a").read_text() == "new"


async def test_what_a_script_wrote_can_be_undone_when_the_store_is_full(run, folder):
    full = no_room_for_files_over(2**20)

    def work():
        fill(folder, {"huge": bytes(2**21)})
        full.__enter__()

    try:
        assert kinds(await run.script(work)) == {"huge": "created"}
        assert (await run.undo()).is_complete
    finally:
        full.__exit__(None, None, None)
    assert picture(folder) == {}


async def test_a_workspace_that_is_gone_is_named(run, folder):
    await run.call("write_file", file_path="a", content="a")
    shutil.rmtree(folder)
    with pytest.raises(UsageError, match="no longer there"):
        await run.undo()


async def test_a_folder_too_deep_to_follow_is_named(run, folder):
    outcome = await run.script(lambda: fill(folder, {"d/" * 105 + "a": "a"}))
    assert "undo misses any change inside them" in outcome.text
    assert not (await run.undo()).is_complete
