"""The embedded model with its rules: before a step, after it, and on the answer."""

import asyncio
from collections.abc import Set
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.messages import Reply, Usage, UserTurn
from tallystick.core.model import Notify, Request, Retrying, TextDelta
from tallystick.core.redaction import Redactor
from tallystick.models.local import LocalModel
from tallystick.models.local.prompt import PROVIDER, file_list_of
from tallystick.models.local.step import Steer, Step
from tallystick.models.local.step_prompt import step_prompt, step_reply
from tallystick.models.wrapper import ModelWrapper
from tallystick.steering.allowed_arguments import offered, simplified
from tallystick.steering.caveats import CAVEATS
from tallystick.steering.corrections import CORRECTIONS
from tallystick.steering.listing import Listing, list_workspace
from tallystick.steering.next_steps import NEXT_STEPS
from tallystick.steering.objections import OBJECTIONS
from tallystick.steering.progress import Progress
from tallystick.steering.rules import Rules
from tallystick.steering.tables.answerer import TableAnswerer
from tallystick.steering.tables.rules import TABLE_RULES
from tallystick.workspace.paths import Workspace

RULE_NAMES = tuple(
    rule.__name__ for rule in (*TABLE_RULES, *NEXT_STEPS, *OBJECTIONS, *CORRECTIONS, *CAVEATS)
)
"""The evals leave each rule out in turn, to measure how much it helps."""

_MAX_REWRITES = 2


class SteeredModel(ModelWrapper):
    """`home` and `redact` apply the tools' path checks and redaction to tables in a prompt.

    The rules named in `left_out` don't fire, for as long as they are in that set.
    """

    def __init__(
        self, inner: LocalModel, home: Path, redact: Redactor, left_out: Set[str] = frozenset()
    ) -> None:
        super().__init__(inner)
        self._local = inner
        self._home = home
        self._redact = redact
        self._left_out = left_out

    async def reply(self, request: Request, notify: Notify) -> Reply:
        listing = None
        if request.workspace:
            listing = await asyncio.to_thread(
                list_workspace, Workspace(request.workspace, self._home)
            )
        progress = Progress.of(request.history.turns, {t.name for t in request.tools}, listing)
        rules = Rules(self._left_out)
        answerer = TableAnswerer(
            self._local, request, progress, rules, self._home, self._redact, notify
        )
        file_list = _new_file_list(request, listing)
        reply = await answerer.reply()
        if reply is None:
            reply = await self._step(request, progress, rules, answerer, file_list, notify)
            is_prose = reply.text and request.output_schema is None
            if is_prose and (note := rules.first(CAVEATS, reply.text, progress)):
                notify(TextDelta(f"\n\nNote: {note}"))
                reply = replace(reply, text=f"{reply.text}\n\nNote: {note}")
        fired = tuple(dict.fromkeys(rules.fired))
        return replace(reply, model=self.name, provider=PROVIDER, raw=file_list, steering=fired)

    async def _step(
        self,
        request: Request,
        progress: Progress,
        rules: Rules,
        answerer: TableAnswerer,
        file_list: str,
        notify: Notify,
    ) -> Reply:
        """A step is written again for each new objection, up to a limit."""
        plan = rules.first(NEXT_STEPS, progress)
        if isinstance(plan, Step):
            return plan.as_reply()
        tools = simplified(request.tools)
        usable = [tool for tool in tools if tool.name != "query_tables" or answerer.may_query]
        listing = progress.listing if request.workspace else None
        steers: list[Steer | None] = [plan]
        spent = Usage()
        while True:
            allowed = offered(usable, progress.turns, listing, steers[-1])
            prompt = step_prompt(replace(request, tools=tools), allowed, steers[-1], file_list)
            written = await self._local.write(prompt, notify)
            spent += written.usage
            reply = replace(step_reply(written, steers[-1]), usage=spent)
            if reply.finish != "stop":
                return reply
            step = Step.of(reply)
            if len(steers) > _MAX_REWRITES:
                break
            steer = rules.first(OBJECTIONS, step, progress)
            if steer is None or steer in steers:
                break
            if reply.text:
                notify(Retrying("The answer came before the work was done.", len(steers), 0.0))
            steers.append(steer)
        for rule in CORRECTIONS:
            step = rules.first([rule], step, progress) or step
        reply = replace(step.as_reply(spent), context_tokens=reply.context_tokens)
        return await answerer.with_sql(reply)


def _new_file_list(request: Request, listing: Listing | None) -> str:
    """The file list to show with a goal, if it has changed and the model may list files itself."""
    turns, last = request.history.turns, request.history.turns[-1]
    may_list = any(tool.name == "get_files_info" for tool in request.tools)
    if listing is None or not may_list or not isinstance(last, UserTurn) or last.is_feedback:
        return ""
    previous = next(filter(None, map(file_list_of, reversed(turns))), "")
    return "" if listing.file_list() == previous else listing.file_list()
