import shutil
import subprocess

import pytest

from tallystick.tools.search_engine import MAX_MATCHES
from tests.workspace.runs import fill


async def test_matches_come_with_path_and_line_in_any_encoding(run, folder):
    text = "one\r\ncafé 2\r\n\r\ncafé 4"
    fill(
        folder, {"a": text.encode("utf-16"), "b/c": text.encode("cp1252"), "d": b"caf\xc3\xa9 1\0"}
    )
    assert (await run.text("search_files", pattern=r"^café \d$")).split("\n") == [
        "a:2: café 2",
        "a:4: café 4",
        "b/c:2: café 2",
        "b/c:4: café 4",
        '[Skipped "d", as it is not text.]',
    ]


async def test_an_accent_is_found_however_it_is_saved(run, folder):
    fill(folder, {"a": "Zo\xeb\nZoe\u0308\nZoe"})
    assert await run.text("search_files", pattern="(?i)zo\xeb") == "a:1: Zo\xeb\na:2: Zoe\u0308"


async def test_a_match_stays_within_one_line(run, folder):
    fill(folder, {"a": "x\ny\nx y\n"})
    assert await run.text("search_files", pattern=r"x\s+y") == "a:3: x y"
    assert await run.text("search_files", pattern="^$") == "No matches found."


@pytest.mark.parametrize(
    ("glob", "found"),
    [
        ("*.py", ["a.py", "src/b.py", "src/deep/c.py"]),
        ("src/*.py", ["src/b.py"]),
        ("./src/**/*.py", ["src/b.py", "src/deep/c.py"]),
        ("src/deep", ["src/deep/c.py"]),
        ("*.{md,txt}", ["d.md"]),
        ("!*.py", ["d.md"]),
    ],
)
async def test_an_empty_pattern_lists_the_files_that_a_glob_selects(run, folder, glob, found):
    fill(folder, dict.fromkeys(["a.py", "src/b.py", "src/deep/c.py", "d.md"], ""))
    assert (await run.text("search_files", pattern="", glob=glob)).split("\n") == found


@pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")
@pytest.mark.parametrize(
    "rules",
    [
        "*.log\n!keep.log\nbuild/\n",
        "*\n!*/\n!*.py\n",
        "/a.py\nsrc/**\n!src/b.py\n",
        "*.log\n!src/\n",
        "\ufeff# note\r\nbuild\r\n[\r\n",
    ],
)
async def test_the_files_searched_are_those_that_git_sees(run, folder, rules):
    names = ["a.py", "x.log", "keep.log", "build/c.py", "src/b.py", "src/y.log", "src/build/d.py"]
    fill(folder, dict.fromkeys([*names, "lib/a.py", "lib/z.log", "lib/e.txt"], ""))
    fill(folder, {".gitignore": rules, "lib/.gitignore": "/e.txt\n!z.log\n"})
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    expected = subprocess.check_output(command, cwd=folder, text=True).split()
    *found, note = (await run.text("search_files", pattern="")).split("\n")
    assert sorted(found) == sorted(expected) and "lib/e.txt" in note


async def test_finding_nothing_mentions_what_was_ignored(run, folder):
    fill(folder, {".gitignore": "data", "data/a": "needle"})
    assert ".gitignore" in await run.text("search_files", pattern="needle")


async def test_a_far_match_on_a_long_line_says_where_to_read(run, folder):
    fill(folder, {"a": "é\r\n" * 700_000 + "x" * 999 + "needle" + "y" * 999})
    found = await run.text("search_files", pattern="needle")
    assert found.startswith("a:700001: …xxx")
    assert len(found) < 300
    offset = int(found.rpartition("offset=")[2].rstrip("]"))
    assert "needle" in await run.text("get_file_content", file_path="a", offset=offset, limit=200)


async def test_a_large_file_is_searched_after_the_others(run, folder):
    fill(folder, {"a": "needle\n" + ("x" * 999 + "\n") * 17_000, "b/c": "needle"})
    assert await run.text("search_files", pattern="needle") == "b/c:1: needle\na:1: needle"


async def test_many_matches_are_capped(run, folder):
    fill(folder, {"a": "x\n" * 1000})
    *found, note = (await run.text("search_files", pattern="x")).split("\n")
    assert len(found) == MAX_MATCHES
    assert "more matches" in note


async def test_a_broken_expression_is_searched_as_plain_text(run, folder):
    fill(folder, {"a": "print(x)"})
    found = await run.text("search_files", pattern="print(")
    assert found.startswith("a:1: print(x)\n[Searched as plain text")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ({"pattern": r"(a|aa)+\1$"}, 'took too long, and was stopped at "a"'),
        ({"pattern": "((a{999}){999}){999}"}, "too large"),
        ({"pattern": "a" * 3000}, "2000 characters"),
        ({"pattern": "x", "glob": "["}, "not a valid glob"),
    ],
)
async def test_no_pattern_hangs_the_search(run, folder, args, words):
    fill(folder, {"a": "a" * 200 + "!"})
    assert words in await run.text("search_files", **args)


async def test_no_glob_hangs_the_search(run, folder):
    fill(folder, {"a" * 200: "x"})
    assert "a" * 200 not in await run.text("search_files", pattern="x", glob="*a" * 30 + "[bc]")
