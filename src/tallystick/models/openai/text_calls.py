"""Recognising a tool call that the server left in the reply's text.

It is never run: text can be quoted from a file or a page, and only the server can tell a call.
"""

import re

from tallystick.core.errors import UnusableReply
from tallystick.core.model import Request

_HINT = (
    "Your last reply held a tool call as plain text, so nothing was run. Make it a real function "
    "call. If it was only an example, put it in a code block, with words before and after it."
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MARKER = re.compile(
    r"<(tool_calls?|function_calls?|tools?)>\s*[\[{<\w]|\[TOOL_(CALLS|REQUEST)\]|<function=\w"
    r"|<\|(python_tag|tool_call|tool_calls_section_begin)\|?>|<｜tool▁call|to=functions\.\w"
)
_FENCE = re.compile(r"^```\w*|```$")
_ARGUMENTS = re.compile(r"""["'](arguments|parameters|args|(action_|tool_)?input)["']\s*:""")
_ANY_CALL = re.compile(r'\[?\s*\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"arguments"\s*:')


def refuse_text_call(text: str, request: Request) -> None:
    if request.tools and _holds_call(text.strip(), request):
        raise UnusableReply(
            "malformed_reply",
            "The model wrote a tool call as plain text, so it was not run. Choose a model that "
            "can call tools, and check the server's chat template and tool-call parser.",
            hint=_HINT,
            retries=2,
        )


def _holds_call(text: str, request: Request) -> bool:
    if _MARKER.search(_CODE.sub("", text)):
        return True
    bare = _FENCE.sub("", text).strip()
    names = "|".join(re.escape(tool.name) for tool in request.tools)
    if re.fullmatch(rf"[\[`]?(print\()?(\w+\.)?({names})(\(.*\)|\s*\{{.*\}})[\]`]?", bare, re.S):
        return True
    if _ANY_CALL.match(bare) and request.output_schema is None:
        return True
    named = rf"""["'](name|tool|tool_name|function|action)["']\s*:\s*["']({names})["']"""
    if not (re.search(named, bare) and _ARGUMENTS.search(bare)):
        return False
    # A model that was asked, and still sets it amid words, means it as an example.
    return request.hint != _HINT or bare.startswith(("{", "[", "<")) or bare.endswith(tuple("}]>"))
