"""Finding the Python code and here-documents embedded in a shell command."""

import re
import shlex
from typing import NamedTuple

_PYTHON = re.compile(r"(?<![\w.-])python[0-9.]*(?: -[a-bd-zA-Z]+)* ")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?['"]?([A-Za-z_][\w-]*)""")
_SAVED_SCRIPT = re.compile(r"> *(?:\./)?([\w./-]+\.py)\b")


class InlinePython(NamedTuple):
    """`file_name` is the name that Python shows for the code in a traceback."""

    file_name: str
    code: str


def inline_python(command: str) -> InlinePython | None:
    """The first program that the command passes to Python, after `-c` or as a here-document."""
    for python in _PYTHON.finditer(command):
        if command.startswith("-c ", python.end()):
            words = shlex.shlex(command[python.end() + 3 :], posix=True)
            words.whitespace_split, words.commenters = True, ""
            try:
                return InlinePython("<string>", words.get_token() or "")
            except ValueError:
                return None
    for line, text in here_documents(command):
        if _PYTHON.search(line):
            return InlinePython("<stdin>", text)
        if (saved := _SAVED_SCRIPT.search(line)) and _PYTHON.search(command):
            return InlinePython(saved[1], text)
    return None


def here_documents(command: str) -> list[tuple[str, str]]:
    """Each here-document in the command, as its opening line and its text."""
    found, lines = [], iter(command.split("\n"))
    for line in lines:
        if opening := _HERE_DOCUMENT.search(line):
            text = ""
            for each in lines:
                if each.lstrip("\t") == opening[1]:
                    break
                text += f"{each}\n"
            found.append((line, text))
    return found
