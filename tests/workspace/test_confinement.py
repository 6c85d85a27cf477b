import os
import random
import threading

import msgspec
import pytest

from tallystick.workspace.names import is_secret, native, portable
from tallystick.workspace.paths import PathRefused, Workspace
from tests.workspace.runs import Run, fill, picture

OUTSIDE = "as it is outside the permitted working directory"


@pytest.mark.parametrize(
    "path",
    ["../folder-private/canary.txt", "{outside}/canary.txt", "link", "door/canary.txt", "door/new"],
)
async def test_no_tool_leaves_the_workspace(run, folder, outside, path):
    (folder / "link").symlink_to(outside / "canary.txt")
    (folder / "door").symlink_to(outside)
    path, before = path.format(outside=outside), picture(outside)
    assert [
        await run.text("get_file_content", file_path=path),
        await run.text("get_files_info", directory=path),
        await run.text("write_file", file_path=path, content="x"),
        await run.text("edit_file", file_path=path, old="canary", new="x"),
        await run.text("file_read", path=path),
        await run.text("file_write", path=path, content="x"),
        await run.text("search_files", pattern="canary"),
    ] == [
        f'Error: Cannot read "{path}" {OUTSIDE}',
        f'Error: Cannot list "{path}" {OUTSIDE}',
        f'Error: Cannot write to "{path}" {OUTSIDE}',
        f'Error: Cannot write to "{path}" {OUTSIDE}',
        f"Error: Path traversal rejected: '{path}'",
        f"Error: Path traversal rejected: '{path}'",
        "No matches found.",
    ]
    assert picture(outside) == before


async def test_absolute_paths_and_links_that_stay_inside_work(run, folder):
    fill(folder, {"data/a.txt": "one"})
    (folder / "link").symlink_to("data/a.txt")
    assert await run.text("get_file_content", file_path=f"{folder}/data/../link") == "one"
    await run.call("write_file", file_path="link", content="two")
    assert (folder / "link").is_symlink()
    assert (folder / "data/a.txt").read_text() == "two"


@pytest.mark.parametrize("by_descriptor", [True, False])
def test_a_link_that_appears_after_the_check_is_not_followed(folder, home, outside, by_descriptor):
    workspace = Workspace(folder, home, by_descriptor=by_descriptor)
    path = workspace.resolve("sub/canary.txt", writing=True)
    with workspace.replacing(path) as file:
        file.write(b"inside")
    with workspace.open(path) as file:
        assert file.read() == b"inside"
    assert [name for name, _ in workspace.entries("sub")] == ["canary.txt"]
    (folder / "sub").rename(folder / "away")
    (folder / "sub").symlink_to(outside)
    with pytest.raises(NotADirectoryError):
        workspace.open(path)
    with pytest.raises(NotADirectoryError), workspace.replacing(path) as file:
        file.write(b"escaped")
    assert (outside / "canary.txt").read_text() == "canary"


async def test_a_folder_that_keeps_turning_into_a_link_leaks_nothing(run, folder, outside):
    fill(folder, {"real/canary.txt": "inside"})
    (folder / "link").symlink_to(outside)
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in ("real", "link"):
                os.rename(folder / name, folder / "sub")
                os.stat(folder)
                os.rename(folder / "sub", folder / name)

    thread = threading.Thread(target=swap)
    thread.start()
    try:
        seen = {await run.text("file_read", path="sub/canary.txt") for _ in range(500)}
    finally:
        done.set()
        thread.join()
    assert "canary" not in seen


async def test_a_hard_link_is_replaced_rather_than_written_through(run, folder, outside):
    os.link(outside / "canary.txt", folder / "twin")
    await run.call("write_file", file_path="twin", content="!", append=True)
    assert (folder / "twin").read_text() == "canary!"
    assert (outside / "canary.txt").read_text() == "canary"


async def test_a_fifo_hangs_nothing(run, folder):
    os.mkfifo(folder / "pipe")
    os.mkfifo(folder / ".gitignore")
    assert "not a regular file" in await run.text("get_file_content", file_path="pipe")
    assert "not a regular file" in await run.text("write_file", file_path="pipe", content="x")
    assert "not a directory" in await run.text("get_files_info", directory="pipe")
    assert await run.text("search_files", pattern="x") == "No matches found."
    assert (await run.script(lambda: None)).changes == ()


@pytest.mark.parametrize("path", [".env", "app/.env.local", ".ENV", "innocent", ".env.production"])
async def test_env_files_are_not_read_searched_or_written(run, folder, path):
    fill(folder, {".env": "KEY=1", "app/.env.local": "KEY=2", ".env.example": "KEY="})
    (folder / "innocent").symlink_to(".env")
    before = picture(folder)
    assert "may hold secrets" in await run.text("get_file_content", file_path=path)
    assert "may hold secrets" in await run.text("write_file", file_path=path, content="x")
    assert "may hold secrets" in await run.text("edit_file", file_path=path, old="K", new="x")
    assert await run.text("search_files", pattern="KEY") == ".env.example:1: KEY="
    assert picture(folder) == before


async def test_a_virtual_environment_named_env_is_no_secret(run, folder):
    fill(folder, {".env/pyvenv.cfg": "home"})
    assert "pyvenv.cfg" in await run.text("get_files_info", directory=".env")
    assert not any(map(is_secret, [".env.example", ".env.local.sample", "env", ".environment"]))


@pytest.mark.parametrize("path", [".git", ".git/hooks/x", "lib/.git/config", ".GIT/x", "alias/x"])
async def test_git_is_not_written(run, folder, path):
    fill(folder, {".git/HEAD": "ref"})
    (folder / "alias").symlink_to(".git")
    assert "read-only" in await run.text("write_file", file_path=path, content="x")
    assert await run.text("get_file_content", file_path=".git/HEAD") == "ref"


async def test_the_folder_that_git_links_to_is_not_written(run, folder):
    fill(folder, {"repository/HEAD": "ref"})
    (folder / ".git").symlink_to("repository")
    assert "read-only" in await run.text("write_file", file_path="repository/HEAD", content="x")


async def test_a_home_inside_the_workspace_is_hidden_and_not_snapshotted(folder):
    fill(folder, {"state/journal": "private", "a.txt": "public"})
    run = Run(folder, folder / "state")
    assert "its own data" in await run.text("get_file_content", file_path="state/journal")
    assert "its own data" in await run.text("write_file", file_path="state/x", content="")
    assert "state" not in await run.text("get_files_info")
    assert await run.text("search_files", pattern="p") == "a.txt:1: public"
    assert (await run.script(lambda: fill(folder, {"state/journal": "more"}))).changes == ()


@pytest.mark.parametrize("path", ["a\0b", "\ud800", "x" * 5000, "y" * 300, "loop"])
async def test_an_impossible_path_gets_an_error_that_can_be_stored(run, folder, path):
    (folder / "loop").symlink_to("loop")
    for outcome in (
        await run.call("get_file_content", file_path=path),
        await run.call("get_files_info", directory=path),
        await run.call("write_file", file_path=path, content="x"),
    ):
        assert outcome.is_error
        assert msgspec.json.encode(outcome)


def test_a_refusal_names_its_reason(folder, home):
    with pytest.raises(PathRefused, match=f'Cannot execute "/bin/x" {OUTSIDE}'):
        Workspace(folder, home).resolve("/bin/x", "execute")


def test_any_name_survives_being_written_as_text():
    rng = random.Random(1)
    pieces = [b"\\", b"x", b"5c", b"e9", b"\xe9", b"\xff", "é".encode(), b"a"]
    for _ in range(2000):
        name = os.fsdecode(b"".join(rng.choices(pieces, k=rng.randint(1, 7))))
        assert native(portable(name).encode().decode()) == name


async def test_a_name_that_is_not_utf8_can_be_read_as_listed(run, folder):
    fill(folder, {os.fsdecode(b"caf\xe9.txt"): "hi"})
    assert await run.text("get_files_info") == r"- caf\xe9.txt: file_size=2 bytes, is_dir=False"
    assert await run.text("get_file_content", file_path=r"caf\xe9.txt") == "hi"
