"""Recognising a tool call that the server left in the reply's text.

It is never run: the text may be quoted from a file or a page, so running it would allow injection.
"""

import re

from msgspec.structs import replace

from tallystick.core.errors import UnusableReply
from tallystick.core.messages import Reply
from tallystick.core.model import Request

_HINT = (
    "Your last reply held a tool call as plain text, so nothing was run. Make it a real function "
    "call. If it was only an example, put it in a code block, with words before and after it."
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MARKER = (
    r"<([\w-]+:)?(tool_call|function_call)s?>\s*[\[{<]|<tools?>\s*[\[{]|\[TOOL_(CALLS|REQUEST)\]"
    r"|<function=\w|<\|(python_tag|tool_call\w*)\|?>|<｜tool▁call|to=functions\.\w"
)
_FENCE = re.compile(r"^```\w*|```$")
_ARGUMENTS = re.compile(r"""["'](arguments|parameters|args|(action_|tool_)?input)["']\s*:""")
_ANY_CALL = re.compile(r'\[?\s*\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"arguments"\s*:')


def without_text_call(reply: Reply, request: Request) -> Reply:
    if reply.calls or not (request.tools and _contains_call(reply.text.strip(), request)):
        return reply
    if reply.finish != "stop":  # Servers leave a truncated call in the text.
        return replace(reply, text="")
    raise UnusableReply(
        "malformed_reply",
        "The model wrote a tool call as plain text, so it was not run. Choose a model that "
        "can call tools, and check the server's chat template and tool-call parser.",
        hint=_HINT,
        retries=2,
    )


def _contains_call(text: str, request: Request) -> bool:
    names = "|".join(re.escape(tool.name) for tool in request.tools)
    tag = r"<(tool(_call|_name)?|function_call)s?>\s*|<(invoke|function|tool) name=."
    marker = re.compile(rf"{_MARKER}|({tag})({names})\b")
    bare = _FENCE.sub("", text).strip()
    if marker.search(_CODE.sub("", text)) or marker.match(bare):
        return True
    if re.fullmatch(rf"[\[`]?(print\()?(\w+\.)?({names})(\(.*\)|\s*\{{.*\}})[\]`]?", bare, re.S):
        return True
    if _ANY_CALL.match(bare) and request.output_schema is None:
        return True
    named = rf"""["'](name|tool|tool_name|function|action)["']\s*:\s*["']({names})["']"""
    if not (re.search(named, bare) and _ARGUMENTS.search(bare)):
        return False
    # If the model has had the hint and still puts prose around the call, it is an example.
    return request.hint != _HINT or bare.startswith(("{", "[", "<")) or bare.endswith(tuple("}]>"))
