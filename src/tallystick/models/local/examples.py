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
    return [example for example in _EXAMPLES if example.tools <= tools]


def _act(thought: str, tool: str, result: str, **args: object) -> tuple[Step, str]:
    return Step(thought, Call(tool, args)), result


def _answer(thought: str, answer: str) -> tuple[Step, str]:
    return Step(thought, answer=answer), ""


def _read(thought: str, path: str, text: str) -> tuple[Step, str]:
    return _act(thought, "get_file_content", text, file_path=path)


def _write(thought: str, path: str, content: str, append: bool = False) -> tuple[Step, str]:
    result = f'Successfully wrote to "{path}"'
    return _act(thought, "write_file", result, file_path=path, append=append, content=content)


def _edit(thought: str, path: str, **args: object) -> tuple[Step, str]:
    return _act(thought, "edit_file", f'Successfully edited "{path}"', file_path=path, **args)


def _run(thought: str, path: str, output: str, **args: object) -> tuple[Step, str]:
    return _act(thought, "run_python_file", f"STDOUT:\n{output}", file_path=path, **args)


def _calculate(thought: str, expression: str, value: str) -> tuple[Step, str]:
    return _act(thought, "calculator", f"{expression} = {value}", expression=expression)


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
    "app.py, pets.txt",
    "show me pets.txt",
    (
        _read("I read it.", "pets.txt", "Rex, dog\nTom, cat"),
        _answer("I give its text.", "Rex, dog\nTom, cat"),
    ),
)

_SEARCH = Example(
    "a.txt, b.txt, c.md",
    "when is my flight to Oslo?",
    (
        _act(
            "No file is named, so I search for one key word.",
            "search_files",
            "b.txt:4: Oslo, 9 June\nc.md:1: Oslo is cold",
            pattern="(?i)oslo",
        ),
        _answer("The first match says when.", "On 9 June (b.txt, line 4)."),
    ),
)

_APPEND = Example(
    "pets.txt",
    "Put 'Pip, bird' at the end of pets.txt",
    (
        _write("I keep what is there, so I append.", "pets.txt", "Pip, bird\n", append=True),
        _answer("It is written.", "I added the line to pets.txt."),
    ),
)

_EDIT = Example(
    "pets.txt",
    "In pets.txt drop Tom, and call the dogs hounds",
    (
        _read("I read it first.", "pets.txt", "Rex, dog\nTom, cat\nJo, dog"),
        _edit("To delete a line, new is empty.", "pets.txt", old="Tom, cat\n", new=""),
        _edit("dog occurs twice.", "pets.txt", old="dog", new="hound", replace_all=True),
        _answer("Both parts are done.", "Tom is gone from pets.txt, and the dogs are hounds."),
    ),
)

_CALCULATE = Example(
    "app.py, lib/clock.py",
    "A $900 bike loses 15% of its value each year. Work out its value after 5 years, to the cent",
    (
        _calculate(
            "This is arithmetic, for the calculator: price * (1 - rate)^years, rounded.",
            "round(900 * (1 - 0.15)^5, 2)",
            "399.33",
        ),
        _answer("I have the value.", "It is worth $399.33."),
    ),
)

_CALCULATE_AND_SAVE = Example(
    "app.py, test_app.py",
    "3 lamps at $42.50 and a $20 shade, all 12% off, then $9 postage. Two of us share the cost. "
    "Note my part in cost.txt",
    (
        _calculate(
            "This is arithmetic, for the calculator: ((lamps + shade) * (1 - discount) + postage) "
            "/ people.",
            "((3 * 42.50 + 20) * (1 - 0.12) + 9) / 2",
            "69.4",
        ),
        _write("It must also go in cost.txt.", "cost.txt", "My part: $69.40\n"),
        _answer("Both parts are done.", "Your part is $69.40, and it is noted in cost.txt."),
    ),
)

_RUN = Example(
    "tide.py",
    "try tide.py for Dover",
    (
        _run("I run it, with the argument.", "tide.py", "High water 06:40", args=["Dover"]),
        _answer("I report the output.", "tide.py printed: High water 06:40"),
    ),
)

_TABLE = Example(
    "cars.csv, trips.csv",
    "How far did Bo drive?",
    (
        _read("I look at the columns.", "trips.csv", "driver,km\nBo,12.5\nAl,40\n[...more rows]"),
        _write(
            "A long table needs a script, which must print the sum of km where driver is Bo.",
            "trips_query.py",
            "import csv\nrows = list(csv.DictReader(open('trips.csv', encoding='utf-8-sig')))\n"
            "print(round(sum(float(r['km']) for r in rows if r['driver'] == 'Bo'), 2))\n",
        ),
        _run("I run it.", "trips_query.py", "843.5"),
        _answer("I have the total.", "Bo drove 843.5 km."),
    ),
)

_REPAIR = Example(
    "app.py, test_app.py, lib/clock.py",
    "Hours come out too short, mend that",
    (
        _read(
            "app.py only starts things, so the logic is in lib/clock.py. I read it.",
            "lib/clock.py",
            "MINUTE = 60\nHOUR = 6 * MINUTE",
        ),
        _edit(
            "I check each line against the goal. An hour should be 60 minutes, but the code has "
            "`HOUR = 6 * MINUTE`. So 6 must become 60.",
            "lib/clock.py",
            old="HOUR = 6 * MINUTE",
            new="HOUR = 60 * MINUTE",
        ),
        _run("I check that it works now.", "test_app.py", "OK"),
        _answer("It works.", "In lib/clock.py an hour was 6 minutes. I made it 60."),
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

_EXAMPLES = (
    *(_GREETING, _LIST, _SEARCH, _TABLE, _REPAIR, _EDIT, _APPEND),
    *(_CALCULATE_AND_SAVE, _WEB, _RUN, _READ, _CALCULATE),
)
