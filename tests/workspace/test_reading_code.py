import random
import re

import pytest

from tallystick.cli.mentions import completions
from tallystick.core.errors import ToolError
from tallystick.core.tool import ToolContext
from tallystick.tools.files import get_file_content
from tallystick.tools.search import search_files
from tallystick.workspace.paths import Workspace


@pytest.fixture
def use(folder, home):
    async def call(tool, max_chars=10_000, **args):
        return (await tool.run(ToolContext(folder, home, max_chars=max_chars), args)).text

    return call


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


async def test_lines_are_read_by_number(use, folder):
    (folder / "a").write_bytes(b"one\r\ntwo\r\nthree\r\nfour")
    read = await use(get_file_content, file_path="a", start_line=2, end_line=3)
    assert read == "two\nthree\n[Lines 2 to 3; for more, use start_line=4]"
    assert (
        await use(get_file_content, file_path="a", start_line=4) == "four\n[Lines 4 to 4; the end]"
    )
    cut = await use(get_file_content, 9, file_path="a", end_line=4)
    assert cut == "one\ntwo\n[Lines 1 to 2; for more, use start_line=3]"
    with pytest.raises(ToolError, match="has 4 lines"):
        await use(get_file_content, file_path="a", start_line=9)


@pytest.mark.parametrize("seed", range(25))
async def test_a_search_gives_the_lines_that_a_plain_loop_would(use, folder, seed):
    rng = random.Random(seed)
    lines = ["".join(rng.choices("ab. ", k=rng.randint(0, 6))) for _ in range(30)]
    pattern = rng.choice(["ab", r"a\.b", "ab*a", "^b", r"aa?\sb", "a.b$", r"\bab", "ba+", r"a\.?b"])
    around = rng.randint(0, 3)
    (folder / "f").write_bytes(rng.choice(["\n", "\r\n"]).join([*lines, ""]).encode())
    hits = [n for n, line in enumerate(lines) if re.search(pattern, line)]
    expected = [
        f"f:{n + 1}: {line}" if n in hits else f"f-{n + 1}- {line}"
        for n, line in enumerate(lines)
        if any(abs(n - hit) <= around for hit in hits)
    ]
    found = await use(search_files, pattern=pattern, context=around)
    assert found.splitlines() == (expected or ["No matches found."])


async def test_environments_and_ignored_paths_are_searched_only_by_name(use, folder):
    hidden = ["env/lib/a.py", "node_modules/m/a.js", ".cache/a", "build/a.py", "debug.log"]
    put(folder, dict.fromkeys([*hidden, "src/a.py"], "needle"))
    put(folder, {"env/pyvenv.cfg": "", ".cache/CACHEDIR.TAG": "", ".gitignore": "build/\n*.log\n"})
    found, note = (await use(search_files, pattern="needle")).splitlines()
    assert found == "src/a.py:1: needle"
    assert all(path.partition("/")[0] in note for path in hidden)
    for path, glob in zip(
        hidden, ["env/**/*.py", "node_modules/m", ".cache", "build/*", "debug.log"], strict=True
    ):
        assert (await use(search_files, pattern="needle", glob=glob)).startswith(f"{path}:1:")


def test_a_path_is_completed_within_the_workspace(folder, home):
    put(folder, dict.fromkeys(["src/app.py", "setup.py", ".env", "../secret"], ""))
    workspace = Workspace(folder, home)
    assert completions("s", workspace) == ["setup.py", "src/"]
    assert completions("src/", workspace) == ["src/app.py"]
    assert completions(".e", workspace) == completions("../s", workspace) == []
