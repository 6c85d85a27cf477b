import codecs
import os
import stat

import pytest

from tests.workspace.runs import TOOLS, Run, fill, kinds, no_room_for_files_over, picture

FORMS = [
    (bom, codec, end)
    for bom, codec in [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ]
    for end in ("\n", "\r\n", "\r")
]


async def test_a_write_creates_folders_and_says_what_it_did(run, folder):
    outcome = await run.call("write_file", file_path="a/b.txt", content="héllo")
    assert outcome.text == 'Successfully wrote to "a/b.txt" (5 characters written)'
    assert kinds(outcome) == {"a": "created", "a/b.txt": "created"}
    assert await run.text("file_write", path="c", content="héllo") == "Written 6 bytes to c"
    assert await run.text("file_write", content="x") == "Error: path is required"
    await run.call("write_file", file_path="log", content="first", append=True)
    assert (folder / "log").read_text() == "first"


@pytest.mark.parametrize(("bom", "codec", "end"), FORMS)
async def test_a_file_keeps_its_encoding_line_ends_and_mode(run, folder, bom, codec, end):
    def saved(text):
        return bom + text.replace("\n", end).encode(codec)

    file = folder / "a"
    file.write_bytes(saved("café\n5 €\nel niño pequeño\n"))
    file.chmod(0o751)
    await run.call("edit_file", file_path="a", old="café\n5", new="thé\n\n6")
    assert file.read_bytes() == saved("thé\n\n6 €\nel niño pequeño\n")
    await run.call("write_file", file_path="a", content="ñ\n", append=True)
    assert file.read_bytes() == saved("thé\n\n6 €\nel niño pequeño\nñ\n")
    await run.call("write_file", file_path="a", content="ü\nx\n")
    assert file.read_bytes() == saved("ü\nx\n")
    assert stat.S_IMODE(file.stat().st_mode) == 0o751


async def test_an_edit_leaves_mixed_line_ends_as_they_are(run, folder):
    fill(folder, {"a": "1\r\n2\n3\r\n4\r\n5"})
    await run.call("edit_file", file_path="a", old="2\n3\n4", new="two\n3\n\\1\nfour")
    assert (folder / "a").read_bytes() == b"1\r\ntwo\n3\r\n\\1\r\nfour\r\n5"


@pytest.mark.parametrize(
    ("tool", "args", "words"),
    [
        ("write_file", {"file_path": "a"}, "content"),
        ("write_file", {"file_path": "a", "content": None}, "content"),
        ("file_write", {"path": "a"}, "content"),
        ("write_file", {"file_path": "a", "content": "\ud800"}, "\\ud800"),
        ("write_file", {"file_path": "dir", "content": ""}, '"dir" as it is a directory'),
        ("write_file", {"file_path": "new/", "content": ""}, "it is a directory"),
        ("write_file", {"file_path": "a/b", "content": ""}, "not a directory"),
        ("write_file", {"file_path": "locked", "content": ""}, "read-only"),
        ("write_file", {"file_path": "old", "content": "→"}, "Windows-1252 text, which has no '→'"),
        ("write_file", {"file_path": "dir/bin", "content": "x", "append": True}, "binary"),
        ("edit_file", {"file_path": "dir/bin", "old": "x", "new": "y"}, "binary"),
        ("edit_file", {"file_path": "gone", "old": "x", "new": "y"}, "not found"),
        ("edit_file", {"file_path": "a", "old": "", "new": "y"}, "old is empty"),
        ("edit_file", {"file_path": "a", "old": "aaa", "new": "aaa"}, "the same"),
        ("edit_file", {"file_path": "a", "old": "aa", "new": "b"}, "more than once"),
        ("edit_file", {"file_path": "a", "old": "zzz", "new": "b"}, "Nothing in it is similar"),
    ],
)
async def test_a_bad_call_names_its_cause_and_changes_nothing(run, folder, tool, args, words):
    fill(folder, {"a": "aaa", "dir/bin": b"x\0", "locked": "x", "old": b"ni\xf1o peque\xf1o"})
    (folder / "locked").chmod(0o444)
    before = picture(folder)
    outcome = await run.call(tool, **args)
    assert outcome.is_error
    assert words in outcome.text
    assert picture(folder) == before


async def test_several_matches_are_shown_unless_all_are_wanted(run, folder):
    fill(folder, {"a": "x = 1\ny = 2\n" + "z = 1\n" * 6})
    error = await run.text("edit_file", file_path="a", old="= 1", new="= 3")
    assert "line 1: x = 1\nline 3: z = 1\n" in error
    assert "and more" in error
    done = await run.text("edit_file", file_path="a", old="= 1", new="= 3", replace_all=True)
    assert done == 'Successfully edited "a" (7 replacements)'
    assert (folder / "a").read_text() == "x = 3\ny = 2\n" + "z = 3\n" * 6


@pytest.mark.parametrize("old", ["def f():\n  return total * 2", "def f():\n\treturn totl*2"])
async def test_a_near_miss_is_shown_the_real_text(run, folder, old):
    fill(folder, {"a": "import os\n\ndef f():\n\treturn total * 2\n"})
    error = await run.text("edit_file", file_path="a", old=old, new="")
    assert "line 3" in error
    assert error.endswith("def f():\n\treturn total * 2")


async def test_a_file_read_in_part_is_not_overwritten_until_all_of_it_is(folder, home):
    fill(folder, {"a": "0123456789abc"})
    run = Run(folder, home, max_chars=5)
    await run.call("get_file_content", file_path="a")
    await run.call("get_file_content", file_path="a", offset=10)
    assert "offset=5" in await run.text("write_file", file_path="a", content="x")
    assert "only part" in await run.text("file_write", path="./a", content="x")
    await run.call("get_file_content", file_path="a", offset=5)
    assert not (await run.call("write_file", file_path="a", content="x")).is_error


async def test_editing_a_file_read_in_part_does_not_make_it_known(run, folder):
    fill(folder, {"a": "0123456789"})
    await run.call("get_file_content", file_path="a", limit=3)
    assert not (await run.call("edit_file", file_path="a", old="0", new="_")).is_error
    assert not (await run.call("write_file", file_path="a", content="!", append=True)).is_error
    assert "only part" in await run.text("write_file", file_path="a", content="x")


async def test_a_file_that_changed_since_it_was_read_must_be_read_again(run, folder):
    fill(folder, {"a": "one"})
    await run.call("get_file_content", file_path="a")
    fill(folder, {"a": "two"})
    assert "has changed" in await run.text("write_file", file_path="a", content="x")
    await run.call("write_file", file_path="a", content="!", append=True)
    assert "has changed" in await run.text("write_file", file_path="a", content="x")
    await run.call("get_file_content", file_path="a")
    assert not (await run.call("write_file", file_path="a", content="x")).is_error


async def test_the_runs_own_writes_and_their_undo_are_no_obstacle(run, folder):
    fill(folder, {"a": "one"})
    await run.call("get_file_content", file_path="a")
    await run.call("edit_file", file_path="a", old="one", new="two")
    assert not (await run.call("write_file", file_path="a", content="three")).is_error
    assert not (await run.call("write_file", file_path="a", content="four")).is_error
    await run.undo()
    assert not (await run.call("write_file", file_path="a", content="five")).is_error


async def test_a_write_that_fails_half_way_leaves_the_old_file(run, folder):
    fill(folder, {"a": "old"})
    with no_room_for_files_over(2**20):
        outcome = await run.call("write_file", file_path="a", content="x" * 2**21)
    assert "File too large" in outcome.text
    assert os.listdir(folder) == ["a"]
    assert (folder / "a").read_text() == "old"


@pytest.mark.parametrize(
    ("tool", "args", "ending"),
    [
        ("edit_file", {"file_path": "a", "old": "2", "new": "two"}, " 1\n-2\n+two\n"),
        ("write_file", {"file_path": "a", "content": "3\n", "append": True}, " 2\n+3\n"),
        ("file_write", {"path": "b", "content": "x\n"}, "+++ b/b\n@@ -0,0 +1 @@\n+x\n"),
        ("write_file", {"file_path": "bin", "content": "x\n"}, "+x\n"),
        ("write_file", {"file_path": ".env", "content": ""}, "may hold secrets"),
        ("write_file", {"file_path": "a"}, "`content`"),
    ],
)
def test_a_preview_shows_the_change_without_making_it(run, folder, tool, args, ending):
    fill(folder, {"a": "1\n2\n", "bin": b"\0"})
    before = picture(folder)
    assert TOOLS[tool].preview(run.context, args).endswith(ending)
    assert picture(folder) == before


@pytest.mark.parametrize(
    ("text", "spelt"), [("café\xa0noir", r"\xa0"), ("cafe\u0301 noir", "u0301")]
)
async def test_a_difference_that_cannot_be_seen_is_spelt_out(run, folder, text, spelt):
    fill(folder, {"a": text})
    assert spelt in await run.text("edit_file", file_path="a", old="café noir", new="")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("old", "added", "is_told"),
    [
        ("1,2", "3,4\n", True),
        ("1,2", "\n3,4\n", False),
        ("1,2\n", "3\n", False),
        ("", "3\n", False),
    ],
)
async def test_a_row_appended_to_an_unfinished_line_is_pointed_out(
    run, folder, encoding, old, added, is_told
):
    fill(folder, {"a": old.encode(encoding)})
    said = await run.text("write_file", file_path="a", content=added, append=True)
    assert ("continues its last line" in said) == is_told
    assert (folder / "a").read_text(encoding) == old + added


async def test_a_write_below_a_file_fails_and_is_no_change(run, folder):
    fill(folder, {"a": "one"})
    outcome = await run.call("write_file", file_path="a/b/c", content="")
    assert outcome.text == 'Error: Cannot write to "a/b/c" as part of its path is not a directory'
    assert outcome.changes == ()
