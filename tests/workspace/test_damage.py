"""A write never destroys more than the model saw, and a typed name finds its file."""

import unicodedata

import pytest

from tallystick.core.errors import ToolError
from tallystick.core.tool import ToolContext
from tallystick.tools.files import edit_file, get_file_content, write_file
from tallystick.tools.search import search_files

MODULE = "".join(f"def f{n}():\n    return {n}\n\n" for n in range(40))
ONE = "def f0():\n    return -1\n\n"


@pytest.fixture
def use(folder, home):
    async def call(tool, **args):
        return (await tool.run(ToolContext(folder, home), args)).text

    return call


@pytest.mark.parametrize(
    "remark",
    [
        "# rest of the file unchanged",
        "# ... existing code ...",
        "// The other functions remain the same",
        "<!-- remaining sections omitted -->",
        "[previous content here]",
        "# … übrige Funktionen wie gehabt",
    ],
)
async def test_a_remark_that_stands_for_the_rest_is_refused(use, folder, remark):
    (folder / "a.py").write_text(MODULE)
    with pytest.raises(ToolError, match="edit_file"):
        await use(write_file, file_path="a.py", content=ONE + remark)
    with pytest.raises(ToolError, match="would be lost"):
        await use(edit_file, file_path="a.py", old=MODULE, new=ONE + remark)
    assert (folder / "a.py").read_text() == MODULE


@pytest.mark.parametrize(
    "content", [ONE, "# A shorter module.\ndef f():\n    ...\n", MODULE + "# The rest is unchanged"]
)
async def test_a_real_rewrite_is_not(use, folder, content):
    (folder / "a.py").write_text(MODULE)
    await use(write_file, file_path="a.py", content=content)
    assert (folder / "a.py").read_text() == content


@pytest.mark.parametrize(
    ("name", "way"), [("budget.XLSX", "save_table"), ("letter.docx", "script")]
)
async def test_text_is_not_written_as_a_binary_format(use, folder, name, way):
    for append in (False, True):
        with pytest.raises(ToolError, match=way):
            await use(write_file, file_path=name, content="a,b\n", append=append)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.json", '{"a": [1]}', "JSON"),
        ("a.toml", "a = [1]", "TOML"),
        ("a.yml", "a: [1]", "YAML"),
        ("a.py", "a = [1]", "Python"),
    ],
)
async def test_the_model_is_told_at_once_of_syntax_that_it_broke(use, folder, name, text, kind):
    (folder / name).write_text(text)
    assert "Warning" not in await use(edit_file, file_path=name, old="1", new="2")
    assert f"no longer valid {kind}" in await use(edit_file, file_path=name, old="]", new="")
    assert "Warning" not in await use(edit_file, file_path=name, old="2", new="3")


async def test_a_notebook_is_never_broken(use, folder):
    (folder / "a.ipynb").write_text('{"cells": [{"source": ["x = 1"]}]}')
    with pytest.raises(ToolError, match="valid JSON"):
        await use(edit_file, file_path="a.ipynb", old="x = 1", new='x = "1"')


async def test_a_tilde_is_the_home_folder(use, folder):
    with pytest.raises(ToolError, match="outside"):
        await use(write_file, file_path="~/tally-test-notes.txt", content="x")
    await use(write_file, file_path="~$draft.txt", content="x")
    assert [path.name for path in folder.iterdir()] == ["~$draft.txt"]


@pytest.mark.parametrize(
    "stored", [unicodedata.normalize("NFD", "Café/menü.txt"), "Shots/10.15\u202fAM.txt"]
)
async def test_a_name_as_it_is_typed_finds_the_stored_one(use, folder, stored):
    typed = unicodedata.normalize("NFC", stored).replace("\u202f", " ")
    (folder / stored).parent.mkdir()
    (folder / stored).write_text("old")
    assert await use(get_file_content, file_path=typed) == "old"
    await use(write_file, file_path=typed, content="new")
    assert [path.read_text() for path in folder.glob("*/*")] == ["new"]


async def test_brackets_in_a_glob_may_be_a_folders_name(use, folder):
    (folder / "app/[locale]/(shop)").mkdir(parents=True)
    (folder / "app/[locale]/(shop)/page.tsx").write_text("needle")
    found = await use(search_files, pattern="needle", glob="app/[locale]/(shop)/**")
    assert found == "app/[locale]/(shop)/page.tsx:1: needle"
