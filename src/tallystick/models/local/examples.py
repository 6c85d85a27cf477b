"""Worked examples, which teach a small model more than rules do. Each token slows the first use."""

from collections.abc import Set
from typing import NamedTuple

from tallystick.core.messages import Call
from tallystick.models.local.step import Step


class Example(NamedTuple):
    """Each step stands with its result."""

    files: str
    goal: str
    steps: tuple[tuple[Step, str], ...]

    @property
    def tools(self) -> set[str]:
        return {step.call.name for step, _ in self.steps if step.call}


def examples_for(tools: Set[str]) -> list[Example]:
    """Those that use only these tools. A plainer one stands in for each that is left out."""
    chosen = [example for example in _EXAMPLES if example.tools <= tools]
    for example in _STAND_INS:
        if example.tools <= tools and not any(example.tools <= each.tools for each in chosen):
            chosen.append(example)
    return chosen


def _act(thought: str, tool: str, result: str, **args: object) -> tuple[Step, str]:
    return Step(thought, Call(tool, args)), result


def _answer(thought: str, answer: str) -> tuple[Step, str]:
    return Step(thought, answer=answer), ""


_SUM_SCRIPT = """\
import csv
rows = list(csv.DictReader(open('trips.csv')))
print(sum(float(r['km']) for r in rows if r['driver'] == 'Bo'))
"""

_GREETING = Example("", "hi", (_answer("This needs no tool.", "Hello! What shall I do?"),))

_LIST = Example(
    "a.txt, img/x.png",
    "what is in img?",
    (
        _act(
            "I list the folder.",
            "get_files_info",
            "- old: file_size=4096 bytes, is_dir=True\n- x.png: file_size=90 bytes, is_dir=False",
            directory="img",
        ),
        _answer("I have the list.", "img holds x.png and the folder old."),
    ),
)

_READ = Example(
    "pets.txt",
    "show me pets.txt",
    (
        _act("I read it.", "get_file_content", "Rex, dog\nTom, cat", file_path="pets.txt"),
        _answer("I give its text.", "Rex, dog\nTom, cat"),
    ),
)

_APPEND = Example(
    "pets.txt",
    "Put 'Pip, bird' at the end of pets.txt",
    (
        _act(
            "I keep what is there, so I append.",
            "write_file",
            'Successfully wrote to "pets.txt"',
            file_path="pets.txt",
            append=True,
            content="Pip, bird\n",
        ),
        _answer("It is written.", "I added the line to pets.txt."),
    ),
)

_CALCULATE_AND_SAVE = Example(
    "",
    "I buy 3 lamps at $42.50 with 12% off, plus $9 postage. Note the cost in cost.txt",
    (
        _act(
            "One expression gives the cost.",
            "calculator",
            "3 * 42.50 * (1 - 12%) + 9 = 121.2",
            expression="3 * 42.50 * (1 - 12%) + 9",
        ),
        _act(
            "It must also go in cost.txt.",
            "write_file",
            'Successfully wrote to "cost.txt"',
            file_path="cost.txt",
            append=False,
            content="Cost: $121.20\n",
        ),
        _answer("Both parts are done.", "The cost is $121.20, and it is noted in cost.txt."),
    ),
)

_CALCULATE = Example(
    "",
    "what's 7 / 3 to one decimal?",
    (
        _act(
            "I calculate it.", "calculator", "round(7 / 3, 1) = 2.3", expression="round(7 / 3, 1)"
        ),
        _answer("I have the value.", "7 / 3 is about 2.3."),
    ),
)

_RUN = Example(
    "tide.py",
    "try tide.py for Dover",
    (
        _act(
            "I run it, with the argument.",
            "run_python_file",
            "STDOUT:\nHigh water 06:40",
            file_path="tide.py",
            args=["Dover"],
        ),
        _answer("I report the output.", "tide.py printed: High water 06:40"),
    ),
)

_TABLE = Example(
    "trips.csv",
    "How far did Bo drive?",
    (
        _act(
            "I look at the columns.",
            "get_file_content",
            "driver,km\nBo,12.5\nAl,40\nBo,31",
            file_path="trips.csv",
        ),
        _act(
            "A table needs a script.",
            "write_file",
            'Successfully wrote to "bo_km.py"',
            file_path="bo_km.py",
            append=False,
            content=_SUM_SCRIPT,
        ),
        _act("I run it.", "run_python_file", "STDOUT:\n43.5", file_path="bo_km.py"),
        _answer("I have the total.", "Bo drove 43.5 km."),
    ),
)

_REPAIR = Example(
    "app.py, lib/clock.py",
    "Hours come out too short, mend that",
    (
        _act(
            "I find the code first.",
            "search_files",
            "lib/clock.py:2: HOUR = 6 * MINUTE",
            pattern="(?i)hour",
        ),
        _act(
            "I read that file.",
            "get_file_content",
            "MINUTE = 60\nHOUR = 6 * MINUTE",
            file_path="lib/clock.py",
        ),
        _act(
            "An hour is 60 minutes, not 6. I change that line.",
            "edit_file",
            'Successfully edited "lib/clock.py"',
            file_path="lib/clock.py",
            old="HOUR = 6 * MINUTE",
            new="HOUR = 60 * MINUTE",
        ),
        _answer("It is changed.", "In lib/clock.py an hour was 6 minutes. I made it 60."),
    ),
)

_SEARCH = Example(
    "a.txt, b.txt",
    "where is Oslo mentioned?",
    (
        _act("I search for it.", "search_files", "b.txt:4: Fly to Oslo", pattern="(?i)oslo"),
        _answer("I have the place.", "In b.txt, on line 4."),
    ),
)

_WEB = Example(
    "",
    "Look up when the Lee bridge opened",
    (
        _act(
            "This is not in the files, so I search the web.",
            "web_search",
            "1. Lee bridge\n   URL: https://example.org/lee\n   It opened in 1931.",
            query="Lee bridge opening year",
        ),
        _answer("I have a source.", "It opened in 1931 (https://example.org/lee)."),
    ),
)

_EXAMPLES = (_GREETING, _LIST, _READ, _TABLE, _REPAIR, _APPEND, _RUN, _CALCULATE_AND_SAVE, _WEB)
_STAND_INS = (_SEARCH, _CALCULATE)
