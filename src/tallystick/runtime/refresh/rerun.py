"""Making a run's calls again, and bringing its texts up to date."""

import asyncio
from collections.abc import Iterator
from functools import reduce

import msgspec

from tallystick.core.errors import TallyError
from tallystick.core.events import RunStopped
from tallystick.core.facts import Authored
from tallystick.core.messages import Call, FinishedCall, Json, Outcome
from tallystick.core.refreshing import Review, Update
from tallystick.core.shortening import clip
from tallystick.receipts.refresh.comparison import Comparison, rerun_id
from tallystick.receipts.refresh.passage import Passage
from tallystick.receipts.refresh.stale_wording import WordCheck, shortened
from tallystick.receipts.replay.context.edited_reports import text_now
from tallystick.receipts.replay.sources.scripts import script_of
from tallystick.receipts.trace import trace_run
from tallystick.runtime.recorder import Recorder
from tallystick.runtime.refresh.plan import Plan
from tallystick.runtime.refresh.recipe import TOOLS, OriginalCall
from tallystick.runtime.refresh.swaps import swapped_args, with_texts
from tallystick.workspace.paths import Workspace

_ERROR_CHARS = 1500
_EDITED = "it has been edited since, so it was left as it is; --include-edited updates it"


class RefreshFailed(TallyError):
    pass


class Rerun:
    """`workspace` is the one in which the recorder's calls are made."""

    def __init__(self, plan: Plan, recorder: Recorder, workspace: Workspace) -> None:
        self._plan = plan
        self._recorder = recorder
        self._workspace = workspace
        self._waiting = dict(plan.recipe.documents)
        self._updates: list[Update] = []
        self._review: list[Review] = []
        # Files that should have been brought up to date, and were not.
        self._stale: set[str] = set()
        self._rewound: set[str] = set()

    async def run(self) -> RunStopped:
        """Raises `RefreshFailed`, and leaves it to the caller to take the changes back."""
        plan = self._plan
        for original in plan.recipe.calls:
            if plan.is_skipped(original):
                continue
            for path in sorted((original.inputs | original.outputs) & self._waiting.keys()):
                if self._waiting[path].last < original.position and not original.is_authored:
                    await self._update_document(path)
            await self._take(original)
        for path in sorted(self._rewound):
            await self._put_script(path, len(plan.comparison.tracer.calls))
        for path in list(self._waiting):
            await self._update_document(path)
        return await asyncio.to_thread(self._ending)

    async def _take(self, original: OriginalCall) -> None:
        plan = self._plan
        earlier = plan.earlier.get(original.position, original.done)
        if original.is_authored:
            self._add_to_review(original, original.objection)
            if not original.objection and original.outputs.isdisjoint(plan.recipe.documents):
                await self._reuse(original, original.done, is_source=True)
        elif not plan.has_work and original.position not in plan.earlier:
            return
        elif not plan.has_work:
            plan.today.add(original.position, await self._reuse(original, earlier))
        elif reason := original.objection or self._obstacle(original):
            await self._pass_over(original, earlier, reason)
        else:
            await self._redo(original, await asyncio.to_thread(self._args, original))

    def _obstacle(self, original: OriginalCall) -> str:
        plan, ran = self._plan, script_of(original.done)
        if edited := sorted(original.outputs & plan.protected):
            self._review += [Review(path, path, _EDITED) for path in edited]
            return f"it would write over your edits to {edited[0]}"
        if stale := sorted(original.inputs & self._stale):
            return f"it reads {stale[0]}, which was not brought up to date"
        if (
            ran
            and self._is_superseded(ran.path, original)
            and not self._can_rewind(ran.path, original)
        ):
            return f"{ran.path} was later changed, and is no longer what was run"
        return ""

    async def _pass_over(self, original: OriginalCall, earlier: FinishedCall, reason: str) -> None:
        plan = self._plan
        done = await self._reuse(original, earlier)
        is_same = not (
            original.inputs & (plan.swaps.keys() | self._stale)
            or original.inputs & {change.path for change in self._recorder.state.changes}
            or await asyncio.to_thread(plan.changed_inputs, earlier)
        )
        if is_same:
            plan.today.add(original.position, done)
        else:
            plan.today.missing[original.position] = (
                f"call {original.position + 1} was not made again: {reason}"
            )
            ran = script_of(original.done)
            self._stale |= original.outputs - set(ran.appended if ran else ())
        if original.objection or (not is_same and original.outputs - plan.protected):
            self._add_to_review(original, reason)

    def _args(self, original: OriginalCall) -> Json:
        plan = self._plan
        expressions = {}
        for origin in plan.comparison.origins_at[original.position]:
            if origin.calculated:
                expressions[origin.detail.strip()] = plan.comparison.present.calculation(origin)[0]
        args = swapped_args(original.done, plan.swaps, plan.family.root.started.workspace)
        return with_texts(args, lambda text: expressions.get(text.strip(), text))

    async def _redo(self, original: OriginalCall, args: Json) -> None:
        plan, ran = self._plan, script_of(original.done)
        if ran and (ran.path in self._rewound or self._is_superseded(ran.path, original)):
            await self._put_script(ran.path, original.position)
        call = Call(original.done.call.name, args, id=rerun_id(original.position))
        done = await self._recorder.perform(call, TOOLS[call.name])
        failure = self._failure(original, done)
        if failure and (plan.is_needed(original) or done.outcome.changes):
            raise RefreshFailed(f"Call {original.position + 1}, {_summary(done.call)}, {failure}")
        if failure:
            plan.today.missing[original.position] = (
                f"call {original.position + 1} {shortened(failure)}"
            )
            return
        await asyncio.to_thread(plan.today.add, original.position, done)
        if plan.is_needed(original):
            before = (w for each in original.done.outcome.evidence or () for w in each.warnings)
            known = {reduce(_with_new_name, plan.swaps.items(), warning) for warning in before}
            for warning in (w for each in done.outcome.evidence or () for w in each.warnings):
                self._add_to_review(
                    original, f"it has a new warning: {warning}" * (warning not in known)
                )

    def _failure(self, original: OriginalCall, done: FinishedCall) -> str:
        plan, then, now = self._plan, script_of(original.done), script_of(done)
        today = OriginalCall(original.position, done)
        if done.outcome.is_error or (then and now and now.exit_code not in (0, then.exit_code)):
            return f"failed: {_end_of(done.outcome.text.removeprefix('Error: '))}"
        if unswapped := sorted(today.inputs & plan.swaps.keys() - {*plan.swaps.values()}):
            return f"still reads {unswapped[0]}, by a pattern or in a way that can't be swapped"
        if appended := sorted({*(now.appended if now else ())} - plan.recipe.made):
            return f"now appends to {appended[0]}, which is not safe to repeat"
        if touched := sorted(today.outputs & plan.protected):
            return f"now changes {touched[0]}, which has been edited since"
        return ""

    def _is_superseded(self, script: str, original: OriginalCall) -> bool:
        return any(at > original.position for at, _ in self._plan.recipe.history.get(script, ()))

    def _can_rewind(self, script: str, original: OriginalCall) -> bool:
        """Whether the script's earlier text can be restored. Models often overwrite a script."""
        plan = self._plan
        texts = [
            plan.text_at(script, at)
            for at in (original.position, len(plan.comparison.tracer.calls))
        ]
        return script in plan.recipe.made - plan.edited and None not in texts

    async def _put_script(self, path: str, position: int) -> None:
        self._rewound.add(path)
        text = self._plan.text_at(path, position) or ""
        if text != text_now(path, self._workspace):
            await self._write(path, text)

    async def _update_document(self, path: str) -> None:
        plan = self._plan
        del self._waiting[path]
        current = await asyncio.to_thread(text_now, path, self._workspace)
        passage = await asyncio.to_thread(self._passage, path, current)
        new = await asyncio.to_thread(passage.rewrite, current)
        if path in plan.protected:
            if new.updates or new.review:
                self._review.append(Review(path, path, _EDITED))
                self._stale.add(path)
            return
        self._updates += new.updates
        self._review += new.review
        if plan.has_work and _lines(new.text) != _lines(current):
            await self._write(path, new.text)
        else:
            kept = Outcome(f"{path} is up to date.", facts=(Authored(path, new.text),), evidence=())
            await self._recorder.reuse(self._writing(path, new.text), kept, is_source=True)

    def _passage(self, path: str, current: str | None) -> Passage:
        """A report that the user edited is traced against the run that last wrote its figures."""
        plan = self._plan
        plan.comparison.catch_up()
        if path not in plan.adopted or current is None:
            return plan.passages[path]
        return Passage(path, current, Comparison(plan.family.last_to_write(path), plan.today))

    async def _write(self, path: str, text: str) -> None:
        done = await self._recorder.perform(self._writing(path, text), TOOLS["write_file"])
        if done.outcome.is_error:
            raise RefreshFailed(done.outcome.text.removeprefix("Error: "))

    def _writing(self, path: str, text: str) -> Call:
        call_id = f"write_{self._recorder.state.steps + 1}"
        return Call("write_file", {"file_path": path, "content": text}, id=call_id)

    async def _reuse(
        self, original: OriginalCall, done: FinishedCall, *, is_source: bool = False
    ) -> FinishedCall:
        call = Call(done.call.name, done.call.args, id=rerun_id(original.position))
        return await self._recorder.reuse(call, done.outcome, is_source=is_source)

    def _add_to_review(self, original: OriginalCall, reason: str) -> None:
        if reason:
            where = min(original.outputs, default=f"call {original.position + 1}")
            self._review.append(Review(where, _summary(original.done.call), reason))

    def _ending(self) -> RunStopped:
        plan, state = self._plan, self._recorder.state
        plan.comparison.catch_up()
        answer = plan.answer.rewrite(plan.family.source.ending.answer)
        review = [*answer.review, *self._review, *self._typed_into_calls()] if plan.has_work else []
        has_schema = state.options.output_schema is not None
        return RunStopped(
            "completed",
            answer.text,
            numbers=trace_run(state, answer.text),
            output=msgspec.json.decode(answer.text) if has_schema else None,
            updates=(*answer.updates, *self._updates),
            review=tuple(dict.fromkeys(review)),
        )

    def _typed_into_calls(self) -> Iterator[Review]:
        """The figures and words that the model typed into a script, a query or a chart's title."""
        plan = self._plan
        for passage in plan.script_texts:
            new = passage.rewrite(None)
            yield from new.review
            for each in new.updates:
                yield Review(
                    each.where, each.old, f"it is typed into a script, and is now {each.new}"
                )
        for original in plan.recipe.calls:
            if original.position not in plan.today.outcomes or not original.outputs:
                continue
            where, origins = min(original.outputs), plan.comparison.origins_at[original.position]
            for origin in origins:
                if problem := plan.comparison.present.hardcoded(origin).problem:
                    yield Review(where, _summary(original.done.call), problem)
            paths = {*original.outputs, *(origin.detail for origin in origins)}
            for text in original.done.call.args.values():
                if isinstance(text, str) and " " in text and text not in paths:
                    yield from WordCheck(where, plan.comparison, []).of(text, [])


def _with_new_name(text: str, swap: tuple[str, str]) -> str:
    return text.replace(*swap)


def _summary(call: Call) -> str:
    return shortened(f"{call.name} {call.subject}")


def _end_of(text: str) -> str:
    """A traceback's last lines say the most."""
    return clip(text.strip(), _ERROR_CHARS) if "Traceback" not in text else text[-_ERROR_CHARS:]


def _lines(text: str | None) -> list[str] | None:
    return None if text is None else text.replace("\r\n", "\n").split("\n")
