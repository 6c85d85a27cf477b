import difflib
import random

from tallystick.workspace.diff import file_diffs, stored_text
from tallystick.workspace.unified_diff import MAX_DIFF_CHARS, unified_diff
from tests.workspace.runs import fill


async def test_each_kind_of_change_is_described(run, folder, home):
    fill(folder, {".env": "KEY=old", "text": "é\n".encode("utf-16"), "bin": b"\0", "mode": "m"})
    fill(folder, {"gone": "g", "bom": "b"})
    (folder / "mode").chmod(0o644)

    def work():
        fill(folder, {".env": "KEY=new", "text": "ü\n".encode("utf-16"), "bin": b"\0\0"})
        fill(folder, {"new/a": "a\n", "bom": "\ufeffb"})
        (folder / "mode").chmod(0o755)
        (folder / "gone").unlink()
        (folder / "link").symlink_to("text")

    changes = {change.path: change for change in (await run.script(work)).changes}
    assert {each.path: each.diff for each in file_diffs(home, folder, changes.values())} == {
        ".env": ".env: modified (not shown: it may hold secrets)\n",
        "bin": "bin: modified (not shown: it is binary)\n",
        "bom": "bom: modified (not shown: only its encoding differs)\n",
        "gone": "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-g\n\\ No newline at end of file\n",
        "link": "link: absent -> link to text\n",
        "mode": "mode: mode 644 -> 755\n",
        "new/a": "--- /dev/null\n+++ b/new/a\n@@ -0,0 +1 @@\n+a\n",
        "text": "--- a/text\n+++ b/text\n@@ -1 +1 @@\n-é\n+ü\n",
    }
    assert stored_text(home, folder, "text", changes["text"].before) == "é\n"
    assert stored_text(home, folder, ".env", changes[".env"].before) is None


async def test_a_secret_is_not_shown_under_a_new_name(run, folder, home):
    fill(folder, {".env": "KEY=secret"})
    outcome = await run.script(lambda: (folder / ".env").rename(folder / "moved"))
    assert "KEY" not in "".join(each.diff for each in file_diffs(home, folder, outcome.changes))


def test_a_diff_is_the_one_that_the_standard_library_gives():
    rng = random.Random(3)
    for _ in range(200):
        old = [f"{n}\n" for n in range(rng.randint(1, 60))]
        new = [line if rng.random() < 0.9 else f"new {line}" for line in old] + ["end\n"]
        expected = "".join(difflib.unified_diff(old, new, "a/f", "b/f"))
        assert unified_diff("f", "".join(old), "".join(new)) == expected


def test_a_long_file_gives_a_short_diff_or_one_that_is_cut():
    old = "".join(f"{n}\n" for n in range(100_000))
    assert "@@ -49998,7 +49998,7 @@" in unified_diff("f", old, old.replace("\n50000\n", "\nx\n"))
    rewritten = unified_diff("f", old, old.replace("7", "8"))
    assert len(rewritten) < MAX_DIFF_CHARS + 100
    assert rewritten.endswith("characters.]\n")
