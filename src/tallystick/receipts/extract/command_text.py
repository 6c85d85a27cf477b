"""The numbers and the text that the model itself put into a shell command."""

import re
from functools import lru_cache

from tallystick.core.inline_code import here_documents, inline_python
from tallystick.receipts.extract.script_constants import (
    ScriptConstants,
    cells_in,
    script_constants,
)
from tallystick.receipts.extract.script_text import written_literals

_CALCULATES = re.compile(r"\b(?:[gm]?awk|jq|bc|expr|sqlite3|duckdb|node|perl)\b|\$\(\(")
_NUMBER = r"(?<![\w.$%])[0-9]++(?:\.[0-9]++)?(?![\w.])"
# A path or a pattern has slashes too, so a whole number that is followed by one doesn't count.
_OPERAND = re.compile(
    rf"(?<=[\w) ])[*/] ?({_NUMBER})(?!/)|({_NUMBER})(?= ?[*+])|(?<=[\w) ])\+ ?({_NUMBER})"
)
_ECHOED = re.compile(r"""\b(?:echo|printf)(?: -e)? (['"])((?:(?!\1).)*+)\1 *>""", re.DOTALL)


@lru_cache(maxsize=32)
def command_constants(command: str) -> ScriptConstants:
    if python := inline_python(command):
        return script_constants(python.code)
    found = _OPERAND.findall(command) if _CALCULATES.search(command) else ()
    operands = dict.fromkeys("".join(groups) for groups in found)
    return ScriptConstants(tuple(operands), tuple(cells_in(text_written(command))))


def text_written(command: str) -> str:
    """The fixed text that it sends to a file."""
    if python := inline_python(command):
        return written_literals(python.code)
    echoed = (
        text.replace("\\n", "\n").replace("\\t", "\t") for _, text in _ECHOED.findall(command)
    )
    documents = (
        text for line, text in here_documents(command) if re.search(r"\b(?:cat|tee)\b", line)
    )
    return "\n".join([*echoed, *documents])
