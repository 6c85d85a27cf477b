"""What the model may write in a step, as a grammar in llguidance's Lark dialect."""

import json
from collections.abc import Iterable

from tallystick.core.messages import Json
from tallystick.core.model import Declaration
from tallystick.models.local.step import ACTION, ANSWER

MAX_THOUGHT_CHARS = 240

_JSON_STYLE = {
    # The same spacing as `Step.written`, so that the history matches the KV cache.
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
    # A keyword that llguidance lacks is left to the tool's own validation.
    "lenient": True,
    "coerce_one_of": True,
}


def step_grammar(
    tools: Iterable[Declaration],
    output_schema: Json | None,
    *,
    with_thought: bool = True,
    may_answer: bool = True,
) -> str:
    choices = [f"{json.dumps(f'{ACTION}{tool.name} ')} {_json(tool.schema)}" for tool in tools]
    if output_schema is not None and (may_answer or not choices):
        choices.append(f'"{ANSWER} " {_json(output_schema)}')
    elif may_answer or not choices:
        choices.append(f'"{ANSWER}" TEXT')
    lines = [
        "%llguidance {}",
        "start: THOUGHT choice" if with_thought else "start: choice",
        "choice: " + "\n  | ".join(choices),
        rf"THOUGHT: /[^\n]{{1,{MAX_THOUGHT_CHARS}}}\n/",
        r"TEXT: /\s{1,2}\S(.|\n)*/",
    ]
    return "\n".join(lines)


def _json(schema: Json) -> str:
    text = json.dumps(schema | {"x-guidance": _JSON_STYLE}, ensure_ascii=False)
    return f"%json {text.encode(errors='replace').decode()}"
