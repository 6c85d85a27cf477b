"""One step as the model writes it: a line of thought, then one call or the answer."""

import json
from typing import NamedTuple

from tallystick.core.messages import Call

THOUGHT = "Thought:"
ACTION = "Action: "
ANSWER = "Answer:"


class Step(NamedTuple):
    thought: str
    call: Call | None = None
    answer: str = ""

    def written(self) -> str:
        opening = f"{THOUGHT} {self.thought}\n"
        if self.call is None:
            return f"{opening}{ANSWER} {self.answer}"
        return f"{opening}{ACTION}{self.call.name} {json.dumps(self.call.args, ensure_ascii=False)}"


def answer_so_far(text: str) -> str:
    """`text` is what follows `THOUGHT`, and may stop anywhere."""
    rest = text.partition("\n")[2]
    return rest.removeprefix(ANSWER).lstrip() if rest.startswith(ANSWER) else ""


def parse(text: str) -> Step | None:
    """`text` is all that follows `THOUGHT`. None if it is neither a call nor an answer."""
    thought, _, rest = text.partition("\n")
    if answer := answer_so_far(text):
        return Step(thought.strip(), answer=answer)
    name, _, arguments = rest.removeprefix(ACTION).partition(" ")
    try:
        args = json.loads(arguments)
    except ValueError:
        return None
    if not rest.startswith(ACTION) or not isinstance(args, dict):
        return None
    return Step(thought.strip(), Call(name, args))
