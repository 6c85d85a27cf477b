"""One reply on a goal about tables: a query, or the answer from its result."""

import asyncio
import threading
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.messages import Call, Reply, UserTurn
from tallystick.core.model import Notify, Request, TextDelta
from tallystick.core.redaction import Redactor
from tallystick.models.local import LocalModel
from tallystick.models.local.chatml import Message
from tallystick.models.local.grammar import ANY_TEXT
from tallystick.models.local.step import Step
from tallystick.models.local.writer import Prompt
from tallystick.steering.allowed_arguments import is_built_in_query
from tallystick.steering.progress import SAVERS, Progress
from tallystick.steering.rules import Rules
from tallystick.steering.tables import prompt
from tallystick.steering.tables.grammar import Form, query_grammar
from tallystick.steering.tables.relevance import Relevant, data_files, relevant_tables
from tallystick.steering.tables.rules import TABLE_RULES, may_be_about_tables
from tallystick.workspace.paths import Workspace

_QUERY = "query_tables"
_MAX_QUERY_TOKENS = 320
_MAX_ANSWER_TOKENS = 600
# Given more than two sentences for a result of one row, the model invents numbers.
_TWO_SENTENCES = r"/ ([^.\n]|\.[^ \n])+(\. ([^.\n]|\.[^ \n])+)?\.?\n{0,2}/"


class TableAnswerer:
    def __init__(
        self,
        model: LocalModel,
        request: Request,
        progress: Progress,
        rules: Rules,
        home: Path,
        redact: Redactor,
        notify: Notify,
    ) -> None:
        self._model = model
        self._request = request
        self._progress = progress
        self._rules = rules
        self._home = home
        self._redact = redact
        self._notify = notify
        self._relevant: Relevant | None = None
        self._is_built_in = any(map(is_built_in_query, request.tools))
        self._has_tables = self._is_built_in and bool(data_files(progress.listing))

    async def reply(self) -> Reply | None:
        """The reply, or None if the model should choose its next step among all the tools."""
        progress = self._progress
        is_new = not progress.recent and may_be_about_tables(progress)
        if not (self._has_tables and (progress.recent_calls(_QUERY) or is_new)):
            return None
        match self._rules.first(TABLE_RULES, progress, await self._tables()):
            case "query":
                return await self._query()
            case "answer" if self._request.output_schema is None:
                return await self._answer()
            case Step() as step if step.call or self._request.output_schema is None:
                if step.answer:
                    self._notify(TextDelta(step.answer))
                return step.as_reply()
        return None

    @property
    def may_query(self) -> bool:
        return not self._is_built_in or (
            self._has_tables and not self._progress.recent_calls(_QUERY)
        )

    async def with_sql(self, reply: Reply) -> Reply:
        """Writes the query, where the model has chosen to make one."""
        if not (self._is_built_in and reply.calls and reply.calls[0].name == _QUERY):
            return reply
        if not (await self._tables()).tables:
            # The tool's own error says why the file can't be read.
            path = data_files(self._progress.listing)[0]
            return replace(reply, calls=(Call("describe_table", {"file_path": path}),))
        query = await self._query()
        return replace(query, usage=reply.usage + query.usage)

    async def _query(self) -> Reply:
        last = self._progress.just_called(_QUERY)
        form: Form = "(selectf | with)"
        # Left free, the model writes the query that has just failed again, word for word.
        if last and prompt.is_bare_column(last.outcome):
            form = "figure"
        elif last and str(last.call.args.get("sql")).startswith("WITH"):
            form = "selectf"
        grammar = query_grammar((await self._tables()).tables, form)
        messages = await self._messages()
        asked = Prompt(prompt.FIXED, messages, prompt.SQL, grammar, max_tokens=_MAX_QUERY_TOKENS)
        written = await self._model.write(asked, self._notify)
        call = Call(_QUERY, {"sql": written.text.strip().removesuffix(";")})
        return written.with_usage(Reply(calls=(call,), thought="I query the table."))

    async def _answer(self) -> Reply:
        messages = await self._messages()
        rows = prompt.result_rows(self._progress.recent[-1].outcome)
        is_one_row = len(rows) == 1
        grammar = f"%llguidance {{}}\nstart: {_TWO_SENTENCES if is_one_row else ANY_TEXT}"
        asked = Prompt(
            prompt.FIXED, messages, prompt.ANSWER, grammar, str.lstrip, _MAX_ANSWER_TOKENS
        )
        written = await self._model.write(asked, self._notify)
        text = written.text.strip()
        if saved := self._progress.just_called(*SAVERS):
            ending = f"I saved it as `{saved.call.args['file_path']}`."
            self._notify(TextDelta(f"\n\n{ending}"))
            text += f"\n\n{ending}"
        reply = Reply(text, thought="I have the result.")
        return written.with_usage(replace(reply, finish="truncated" if written.is_cut else "stop"))

    async def _messages(self) -> list[Message]:
        messages = prompt.conversation(self._progress.turns, (await self._tables()).tables)
        if self._request.instructions:
            messages.insert(0, Message("system", self._request.instructions))
        return [message._replace(text=self._redact(message.text)) for message in messages]

    async def _tables(self) -> Relevant:
        if self._relevant is None:
            listing, stop = self._progress.listing, threading.Event()
            workspace = Workspace(listing.root, self._home)
            try:
                self._relevant = await asyncio.to_thread(
                    relevant_tables, self._subject(), listing, workspace, stop
                )
            finally:
                stop.set()
        return self._relevant

    def _subject(self) -> str:
        """A follow-up that names no file is about the same tables as the question before it."""
        progress = self._progress
        goals = [turn.goal for turn in progress.turns if isinstance(turn, UserTurn) and turn.goal]
        earlier = progress.calls[: len(progress.calls) - len(progress.recent)]
        goes_on = not progress.named_files and any(done.call.name == _QUERY for done in earlier)
        return " ".join(goals[-3:]) if goes_on else progress.goal
