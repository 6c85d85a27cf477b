"""One step as the model writes it: a line of thought, then one call or the answer."""

import json
from collections.abc import Set
from typing import NamedTuple

from tallystick.core.messages import Call, Json, Reply, Usage

THOUGHT = "Thought:"
ACTION = "Action: "
# Answering is an action too: the model writes "Action" from habit, and must still be able to stop.
ANSWER = f"{ACTION}answer:"
ANSWER_OPENINGS = (ANSWER, "Answer:")

_FREE = Usage(cost_usd=0.0)


class Step(NamedTuple):
    thought: str
    call: Call | None = None
    answer: str = ""

    @classmethod
    def of(cls, reply: Reply) -> "Step":
        return cls(reply.thought, next(iter(reply.calls), None), reply.text)

    def as_reply(self, usage: Usage = _FREE) -> Reply:
        return Reply(self.answer, (self.call,) if self.call else (), self.thought, usage=usage)

    def written(self) -> str:
        opening = f"{THOUGHT} {self.thought}\n"
        if self.call is None:
            return f"{opening}{ANSWER} {self.answer}"
        return f"{opening}{ACTION}{self.call.name} {json.dumps(self.call.args, ensure_ascii=False)}"


class Steer(NamedTuple):
    """A thought that is prefilled for the model, and limits on the action that may follow it.

    The model finishes a thought that has no full stop, or if `continues_thought` is set. `only`
    is the one tool allowed, with narrower schemas for some of its arguments.
    """

    thought: str
    continues_thought: bool = False
    forbidden_tools: Set[str] = frozenset()
    only: tuple[str, Json] | None = None
    may_answer: bool = True

    def written(self) -> str:
        is_open = self.continues_thought or not self.thought.endswith(".")
        return f" {self.thought}" if is_open else f" {self.thought}\n"


def answer_so_far(text: str) -> str:
    """`text` is what follows `THOUGHT`, and may stop anywhere."""
    rest = text.partition("\n")[2]
    openings = (each for each in ANSWER_OPENINGS if rest.startswith(each))
    return next((rest.removeprefix(each).lstrip() for each in openings), "")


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
