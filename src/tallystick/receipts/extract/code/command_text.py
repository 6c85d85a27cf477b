"""The numbers and the text that the model itself put into a shell command."""

import re
from functools import lru_cache

from tallystick.core.inline_code import here_documents, inline_python
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.receipts.extract.code.script_constants import (
    ScriptConstants,
    cells_in,
    operands_in,
    script_constants,
)
from tallystick.receipts.extract.code.script_text import written_literals

_PROGRAM = lazy_pattern(
    r"""\b(?:[gm]?awk|jq|sqlite3|duckdb|node|perl) """
    r"""(?:-F ?'.'|[^|;&'"\n]){0,200}+('[^']*'|"[^"]*")"""
    r"""|\becho ('[^']*'|"[^"]*") ?\| ?bc\b"""
    r"""|\bbc(?: -l)? <<< ?('[^']*'|"[^"]*")|\$\((\([^\n]*?\))\)"""
)
_STRING_OR_PATTERN = lazy_pattern(r"""'[^']*'|"[^"]*"|(?:^|[~({!&|;}]) ?/(?:\\.|[^/\\])*+/""")
_ASSIGNED_RATE = lazy_pattern(r"\b([A-Za-z_]\w*) ?= ?([0-9]+\.[0-9]+)(?![\w.])(?=.*[*/] ?\$?\1\b)")
_WORDS_TO_A_FILE = lazy_pattern(r"\b(?:echo|printf) ([^|;&>\n$]*)>")
_ECHOED = lazy_pattern(r"""\b(?:echo|printf)(?: -e)? (['"])((?:(?!\1).)*+)\1 *>""", re.DOTALL)
_FILLED_IN = lazy_pattern(r"\$\{?[A-Za-z_]\w*|%[-0-9.]*[dfs]")


@lru_cache(maxsize=32)
def command_constants(command: str) -> ScriptConstants:
    if python := inline_python(command):
        return script_constants(python.code)
    programs = ("".join(groups)[1:-1] for groups in _PROGRAM.findall(command))
    found = operands_in("\n".join(_STRING_OR_PATTERN.sub(" ", each) for each in programs))
    operands = dict.fromkeys([*found, *(rate for _, rate in _ASSIGNED_RATE.findall(command))])
    # Each quoted word of `printf '%s\n' 'a,1' 'b,2'` is a line.
    words = (re.sub(r"""['"]""", "\n", each) for each in _WORDS_TO_A_FILE.findall(command))
    typed = dict.fromkeys(cells_in("\n".join([text_written(command), *words])))
    return ScriptConstants(tuple(operands), tuple(typed))


def text_written(command: str) -> str:
    """The literal text that the command writes to a file, except any with a command inside it."""
    if python := inline_python(command):
        return written_literals(python.code)
    echoed = (
        text.replace("\\n", "\n").replace("\\t", "\t") for _, text in _ECHOED.findall(command)
    )
    documents = (
        text for line, text in here_documents(command) if re.search(r"\b(?:cat|tee)\b", line)
    )
    fixed = (text for text in (*echoed, *documents) if "$(" not in text)
    return _FILLED_IN.sub("\0", "\n".join(fixed))
