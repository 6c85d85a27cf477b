"""The tool that the architecture page has a newcomer write, run as it is printed."""

import re
import textwrap

import pytest

from tallystick.receipts.replay.verify import verify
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


async def test_the_tool_that_quotes_a_file_is_traced_to_its_line_and_verified(folder, home):
    blocks = re.findall(r"```python\n(.*?) *```", PAGE, re.S)[:2]
    exec("\n".join(map(textwrap.dedent, blocks)), recipe := {})
    (folder / "a.txt").write_text("Dues\nRent: 845.50\nGas: 77.10\n")
    model = ScriptedModel(call("first_lines", file_path="a.txt", count=2), "Rent is 845.50.")
    state = await run_goal(folder, model, "Rent?", tools=[recipe["first_lines"]], numbers="flag")
    assert state.stopped.numbers[0].source.locator == "a.txt#L2"
    (folder / "a.txt").write_text("Dues\nRent: 945.50\nGas: 77.10\n")
    assert (await verify(state, home)).numbers[0].now == "945.50"
