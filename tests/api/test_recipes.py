"""The tool that the architecture page has a newcomer write, run as it is printed."""

import re
import textwrap

import pytest

from tallystick.testing import ScriptedModel, call
from tests.conftest import ROOT
from tests.driving import run_goal

PAGE = (ROOT / "docs/architecture.md").read_text()


@pytest.fixture
def count(folder):
    exec(textwrap.dedent(re.search(r"```python\n(.*?) *```", PAGE, re.S)[1]), recipe := {})

    async def run(path):
        model = ScriptedModel(call("count_words", file_path=path), "It has 411 words.")
        return await run_goal(folder, model, "Count.", tools=recipe["TOOLS"], numbers="flag")

    return run


async def test_its_figure_is_traced(count, folder):
    (folder / "a.txt").write_text("word " * 411, encoding="utf-16")
    assert [number.status for number in (await count("a.txt")).stopped.numbers] == ["traced"]


@pytest.mark.parametrize(("path", "cause"), [("a.bin", "not a text file"), ("b.txt", "not found")])
async def test_its_errors_name_the_cause(count, folder, path, cause):
    (folder / "a.bin").write_bytes(bytes(range(256)))
    assert cause in (await count(path)).calls[0].outcome.text
