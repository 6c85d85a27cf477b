"""What the model may write in a step, as a grammar in llguidance's Lark dialect."""

import json
from collections.abc import Iterable

from tallystick.core.messages import Json
from tallystick.core.model import Declaration
from tallystick.models.local.step import ACTION, ANSWER_OPENINGS, Steer

MAX_THOUGHT_CHARS = 400
ANY_TEXT = r"/\s{1,2}\S(.|\n)*/"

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
    tools: Iterable[Declaration], output_schema: Json | None, steer: Steer | None = None
) -> str:
    """The grammar for the rest of the step, after any prefilled thought of `steer`."""
    choices = [f"{json.dumps(f'{ACTION}{tool.name} ')} {_json(tool.schema)}" for tool in tools]
    if not (steer and choices) or (steer.may_answer and not steer.only):
        choices.append("answer")
    start = "choice" if steer and steer.written().endswith("\n") else "THOUGHT choice"
    answer = "TEXT" if output_schema is None else f'" " {_json(output_schema)}'
    opening = " | ".join(map(json.dumps, ANSWER_OPENINGS))
    lines = [
        "%llguidance {}",
        f"start: {start}",
        "choice: " + "\n  | ".join(choices),
        f"answer: ({opening}) {answer}",
        rf"THOUGHT: /[^\n]{{1,{MAX_THOUGHT_CHARS}}}\n/",
        f"TEXT: {ANY_TEXT}",
    ]
    return "\n".join(lines)


def _json(schema: Json) -> str:
    text = json.dumps(schema | {"x-guidance": _JSON_STYLE}, ensure_ascii=False)
    return f"%json {text.encode(errors='replace').decode()}"
