"""Random trees, random changes by tools and scripts: an undo always restores the tree exactly."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from tests.workspace.runs import Run, picture

NAMES = ["a", "b", "c.txt", "é f", ".env", "__pycache__", "x\\xe9", os.fsdecode(b"x\xe9"), "-\n"]


def any_path(rng, folder):
    existing = sorted(picture(folder))
    base = rng.choice(existing) if existing and rng.random() < 0.8 else ""
    path = folder / base if base and rng.random() < 0.5 else folder / base / rng.choice(NAMES)
    # Scripts are confined, so these changes too must not reach outside by a link.
    return path if path.parent == path.parent.resolve() else folder / rng.choice(NAMES)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def change_something(rng, folder):
    with suppress(OSError, RuntimeError):
        path = any_path(rng, folder)
        match rng.choice(["file", "file", "text", "folder", "link", "mode", "remove", "move"]):
            case "file":
                remove(path)
                path.write_bytes(rng.randbytes(rng.choice([0, 1, 1, 50, 5000])))
            case "text" if not path.is_symlink():
                path.write_bytes(f"one\r\ntwo {rng.randrange(10)}\r\n".encode("utf-16"))
            case "folder":
                remove(path)
                (path / rng.choice(NAMES)).mkdir(parents=True)
            case "link":
                remove(path)
                path.symlink_to(rng.choice([*NAMES, "..", "/nowhere"]))
            case "mode" if not path.is_symlink():
                modes = [0o700, 0o755, 0o555, 0o2775] if path.is_dir() else [0o600, 0o755, 0o444]
                path.chmod(rng.choice(modes))
            case "remove":
                remove(path)
            case "move":
                path.rename(any_path(rng, folder))


async def make_a_call(rng, run, folder):
    path = rng.choice([*sorted(picture(folder)), *NAMES, "new/deep/file"])
    match rng.choice(["script", "script", "write", "append", "edit"]):
        case "script":
            count = rng.randint(1, 8)
            await run.script(lambda: [change_something(rng, folder) for _ in range(count)])
        case "edit":
            await run.call("edit_file", file_path=path, old="one\n", new="1\n2\n")
        case how:
            content = f"one\n{rng.random()}"
            await run.call("write_file", file_path=path, content=content, append=how == "append")


@pytest.mark.parametrize(
    "seed", [*range(40), *(pytest.param(n, marks=pytest.mark.slow) for n in range(40, 400))]
)
async def test_undo_and_redo_restore_the_tree_exactly(folder, home, seed):
    rng = random.Random(seed)
    for _ in range(40):
        change_something(rng, folder)
    runs, pictures = [Run(folder, home), Run(folder, home)], [picture(folder)]
    for run in runs:
        for _ in range(rng.randint(1, 6)):
            await make_a_call(rng, run, folder)
        pictures.append(picture(folder))
        before, after = pictures[-2:]
        differing = [path for path in before | after if before.get(path) != after.get(path)]
        assert len(run.state.changes) == len(differing)
    for index, redo in [(1, False), (0, False), (0, True), (1, True), (1, False)]:
        foreseen = await runs[index].undo(redo=redo, dry_run=True)
        report = await runs[index].undo(redo=redo)
        assert report.is_complete
        assert report.restored == foreseen.restored
        assert picture(folder) == pictures[index + redo]
