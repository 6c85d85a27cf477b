"""From a request to the prompt for its next step, and from what was written to a reply."""

from collections.abc import Sequence

from tallystick.core.errors import ModelError
from tallystick.core.messages import Reply
from tallystick.core.model import Declaration, Request
from tallystick.models.local import prompt
from tallystick.models.local.engine import Written
from tallystick.models.local.grammar import step_grammar
from tallystick.models.local.step import THOUGHT, Steer, answer_so_far, parse
from tallystick.models.local.writer import Prompt


def step_prompt(
    request: Request,
    allowed: Sequence[Declaration],
    steer: Steer | None = None,
    file_list: str = "",
) -> Prompt:
    """The prompt lists the request's tools, and the grammar takes only the `allowed` ones."""
    given = steer.written() if steer else ""
    return Prompt(
        prompt.fixed_part(request.tools),
        prompt.conversation(request, file_list),
        THOUGHT + given,
        step_grammar(allowed, request.output_schema, steer),
        lambda text: answer_so_far(given + text),
    )


def step_reply(written: Written, steer: Steer | None = None) -> Reply:
    text = (steer.written() if steer else "") + written.text
    if written.is_cut:
        return written.with_usage(Reply(answer_so_far(text), finish="truncated"))
    if step := parse(text):
        return written.with_usage(step.as_reply())
    raise ModelError(
        "malformed_reply",
        "The embedded model wrote neither a call nor an answer. A tool's schema, or the "
        "output schema, may be one that it can't be held to.",
        usage=written.usage,
    )
