"""Worked examples, which teach a small model more than rules do. Each token slows the first use."""

from collections.abc import Set
from typing import NamedTuple

from tallystick.core.messages import Call
from tallystick.models.local.step import Step


class Example(NamedTuple):
    """`steps` pairs each step with its result."""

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
    return _act(thought, "write_file", "Written", file_path=path, append=append, content=content)


def _edit(thought: str, path: str, **args: object) -> tuple[Step, str]:
    return _act(thought, "edit_file", "Edited", file_path=path, **args)


def _run(thought: str, path: str, output: str, **args: object) -> tuple[Step, str]:
    return _act(thought, "run_python_file", output, file_path=path, **args)


def _calculate(thought: str, expression: str, value: str) -> tuple[Step, str]:
    return _act(thought, "calculator", f"{expression} = {value}", expression=expression)


_GREETING = Example("", "hi", (_answer("This needs no tool.", "Hello! What shall I do?"),))

_LIST = Example(
    "img/x.png",
    "what is in img?",
    (
        _act(
            "I list the folder.",
            "get_files_info",
            "- old: is_dir=True\n- x.png: is_dir=False",
            directory="img",
        ),
        _answer("I have the list.", "x.png and the folder old."),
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
    "a.txt, b.txt",
    "when is my flight to Oslo?",
    (
        _act(
            "No file is named, so I search for one key word.",
            "search_files",
            "b.txt:4: Oslo, 9 June",
            pattern="(?i)oslo",
        ),
        _answer("The match says when.", "On 9 June (b.txt)."),
    ),
)

_EDIT = Example(
    "pets.txt",
    "In pets.txt drop Tom, call the dogs hounds, and add Pip",
    (
        _read("I read it first.", "pets.txt", "Rex dog\nTom cat\nJo dog"),
        _edit("To delete a line, new is empty.", "pets.txt", old="Tom cat\n", new=""),
        _edit("dog occurs twice.", "pets.txt", old="dog", new="hound", replace_all=True),
        _write("To add a line, I append.", "pets.txt", "Pip\n", append=True),
        _answer("All is done.", "I made the three changes."),
    ),
)

_CALCULATE = Example(
    "app.py",
    "A $900 bike loses 15% a year. Its value after 5 years?",
    (
        _calculate(
            "This is arithmetic, for the calculator: price * (1 - rate)^years.",
            "round(900 * (1 - 0.15)^5, 2)",
            "399.33",
        ),
        _answer("I have the value.", "It is worth $399.33."),
    ),
)

_CALCULATE_AND_SAVE = Example(
    "",
    "3 lamps at $40, 12% off, then $9 postage. Two of us share it. Note my part in cost.txt",
    (
        _calculate(
            "This is arithmetic, for the calculator: (lamps * (1 - discount) + postage) / people.",
            "(3 * 40 * (1 - 0.12) + 9) / 2",
            "57.3",
        ),
        _write("It must also go in cost.txt.", "cost.txt", "My part: $57.30\n"),
        _answer("Both parts are done.", "Your part is $57.30."),
    ),
)

_RUN = Example(
    "tide.py",
    "try tide.py for Dover",
    (
        _run("I run it, with the argument.", "tide.py", "High at 6", args=["Dover"]),
        _answer("I report the output.", "It printed: High at 6"),
    ),
)

_REPAIR = Example(
    "app.py, clock.py",
    "Hours come out too short, mend that",
    (
        _read("The logic is in clock.py.", "clock.py", "HOUR = 6 * MINUTE"),
        _edit(
            "I check each line against the goal. An hour is 60 minutes, so 6 must become 60.",
            "clock.py",
            old="HOUR = 6 *",
            new="HOUR = 60 *",
        ),
        _answer("It is mended.", "An hour was 6 minutes. I made it 60."),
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
    _GREETING,
    _LIST,
    _SEARCH,
    _REPAIR,
    _EDIT,
    _CALCULATE_AND_SAVE,
    _WEB,
    _RUN,
    _READ,
    _CALCULATE,
)
