"""Going through a run's steps again, and bringing its texts up to date."""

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
from tallystick.receipts.refresh.comparison import Comparison, step_id
from tallystick.receipts.refresh.passage import Passage
from tallystick.receipts.refresh.words import WordCheck, shortened
from tallystick.receipts.replay.edited_reports import text_now
from tallystick.receipts.replay.scripts import script_of
from tallystick.receipts.trace import trace_run
from tallystick.runtime.refresh.plan import Plan
from tallystick.runtime.refresh.recipe import Step
from tallystick.runtime.refresh.recorder import Recorder
from tallystick.runtime.refresh.swaps import swapped_args, with_texts
from tallystick.workspace.paths import Workspace

_ERROR_CHARS = 1500
_EDITED = "it has been edited since, so it was left as it is; --include-edited updates it"


class RefreshFailed(TallyError):
    pass


class Steps:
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
        for step in plan.recipe.steps:
            if plan.is_skipped(step):
                continue
            for path in sorted((step.inputs | step.outputs) & self._waiting.keys()):
                if self._waiting[path].last < step.number and not step.is_authored:
                    await self._update_document(path)
            await self._take(step)
        for path in sorted(self._rewound):
            await self._put_script(path, len(plan.comparison.tracer.calls))
        for path in list(self._waiting):
            await self._update_document(path)
        return await asyncio.to_thread(self._ending)

    async def _take(self, step: Step) -> None:
        plan = self._plan
        earlier = plan.earlier.get(step.number, step.done)
        if step.is_authored:
            self._add_to_review(step, step.objection)
            if not step.objection and step.outputs.isdisjoint(plan.recipe.documents):
                await self._reuse(step, step.done, is_source=True)
        elif not plan.has_work and step.number not in plan.earlier:
            return
        elif not plan.has_work:
            plan.today.add(step.number, await self._reuse(step, earlier))
        elif reason := step.objection or self._obstacle(step):
            await self._pass_over(step, earlier, reason)
        else:
            await self._redo(step, await asyncio.to_thread(self._args, step))

    def _obstacle(self, step: Step) -> str:
        plan, ran = self._plan, script_of(step.done)
        if edited := sorted(step.outputs & plan.protected):
            self._review += [Review(path, path, _EDITED) for path in edited]
            return f"it would write over your edits to {edited[0]}"
        if stale := sorted(step.inputs & self._stale):
            return f"it reads {stale[0]}, which was not brought up to date"
        if ran and self._is_superseded(ran.path, step) and not self._can_rewind(ran.path, step):
            return f"{ran.path} was later changed, and is no longer what was run"
        return ""

    async def _pass_over(self, step: Step, earlier: FinishedCall, reason: str) -> None:
        plan = self._plan
        done = await self._reuse(step, earlier)
        is_same = not (
            step.inputs & (plan.swaps.keys() | self._stale)
            or step.inputs & {change.path for change in self._recorder.state.changes}
            or await asyncio.to_thread(plan.changed_inputs, earlier)
        )
        if is_same:
            plan.today.add(step.number, done)
        else:
            plan.today.missing[step.number] = f"step {step.number + 1} was not done again: {reason}"
            ran = script_of(step.done)
            self._stale |= step.outputs - set(ran.appended if ran else ())
        if step.objection or (not is_same and step.outputs - plan.protected):
            self._add_to_review(step, reason)

    def _args(self, step: Step) -> Json:
        plan = self._plan
        expressions = {}
        for origin in plan.comparison.origins_at[step.number]:
            if origin.calculated:
                expressions[origin.detail.strip()] = plan.comparison.present.calculation(origin)[0]
        args = swapped_args(step.done, plan.swaps, plan.family.root.started.workspace)
        return with_texts(args, lambda text: expressions.get(text.strip(), text))

    async def _redo(self, step: Step, args: Json) -> None:
        plan, ran = self._plan, script_of(step.done)
        if ran and (ran.path in self._rewound or self._is_superseded(ran.path, step)):
            await self._put_script(ran.path, step.number)
        done = await self._recorder.perform(
            Call(step.done.call.name, args, id=step_id(step.number))
        )
        failure = self._failure(step, done)
        if failure and (plan.is_needed(step) or done.outcome.changes):
            raise RefreshFailed(f"Step {step.number + 1}, {_summary(done.call)}, {failure}")
        if failure:
            plan.today.missing[step.number] = f"step {step.number + 1} {shortened(failure)}"
            return
        await asyncio.to_thread(plan.today.add, step.number, done)
        if plan.is_needed(step):
            before = (w for each in step.done.outcome.evidence or () for w in each.warnings)
            known = {reduce(_with_new_name, plan.swaps.items(), warning) for warning in before}
            for warning in (w for each in done.outcome.evidence or () for w in each.warnings):
                self._add_to_review(
                    step, f"it has a new warning: {warning}" * (warning not in known)
                )

    def _failure(self, step: Step, done: FinishedCall) -> str:
        plan, then, now = self._plan, script_of(step.done), script_of(done)
        today = Step(step.number, done)
        if done.outcome.is_error or (then and now and now.exit_code not in (0, then.exit_code)):
            return f"failed: {_end_of(done.outcome.text.removeprefix('Error: '))}"
        if unswapped := sorted(today.inputs & plan.swaps.keys() - {*plan.swaps.values()}):
            return f"still reads {unswapped[0]}, by a pattern or in a way that can't be swapped"
        if appended := sorted({*(now.appended if now else ())} - plan.recipe.made):
            return f"now appends to {appended[0]}, which is not safe to repeat"
        if touched := sorted(today.outputs & plan.protected):
            return f"now changes {touched[0]}, which has been edited since"
        return ""

    def _is_superseded(self, script: str, step: Step) -> bool:
        return any(at > step.number for at, _ in self._plan.recipe.history.get(script, ()))

    def _can_rewind(self, script: str, step: Step) -> bool:
        """A model often writes each new script over its last. They are put back one by one."""
        plan = self._plan
        texts = [
            plan.text_at(script, at) for at in (step.number, len(plan.comparison.tracer.calls))
        ]
        return script in plan.recipe.made - plan.edited and None not in texts

    async def _put_script(self, path: str, step: int) -> None:
        self._rewound.add(path)
        text = self._plan.text_at(path, step) or ""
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
        done = await self._recorder.perform(self._writing(path, text))
        if done.outcome.is_error:
            raise RefreshFailed(done.outcome.text.removeprefix("Error: "))

    def _writing(self, path: str, text: str) -> Call:
        call_id = f"write_{self._recorder.state.steps + 1}"
        return Call("write_file", {"file_path": path, "content": text}, id=call_id)

    async def _reuse(
        self, step: Step, done: FinishedCall, *, is_source: bool = False
    ) -> FinishedCall:
        call = Call(done.call.name, done.call.args, id=step_id(step.number))
        return await self._recorder.reuse(call, done.outcome, is_source=is_source)

    def _add_to_review(self, step: Step, reason: str) -> None:
        if reason:
            where = min(step.outputs, default=f"step {step.number + 1}")
            self._review.append(Review(where, _summary(step.done.call), reason))

    def _ending(self) -> RunStopped:
        plan, state = self._plan, self._recorder.state
        plan.comparison.catch_up()
        answer = plan.answer.rewrite(plan.family.source.ending.answer)
        review = [*answer.review, *self._review, *self._typed_into_steps()] if plan.has_work else []
        has_schema = state.options.output_schema is not None
        return RunStopped(
            "completed",
            answer.text,
            numbers=trace_run(state, answer.text),
            output=msgspec.json.decode(answer.text) if has_schema else None,
            updates=(*answer.updates, *self._updates),
            review=tuple(dict.fromkeys(review)),
        )

    def _typed_into_steps(self) -> Iterator[Review]:
        """The figures and words that the model typed into a script, a query or a chart's title."""
        plan = self._plan
        for passage in plan.script_texts:
            new = passage.rewrite(None)
            yield from new.review
            for each in new.updates:
                yield Review(
                    each.where, each.old, f"it is typed into a script, and is now {each.new}"
                )
        for step in plan.recipe.steps:
            if step.number not in plan.today.outcomes or not step.outputs:
                continue
            where, origins = min(step.outputs), plan.comparison.origins_at[step.number]
            for origin in origins:
                if problem := plan.comparison.present.hardcoded(origin).problem:
                    yield Review(where, _summary(step.done.call), problem)
            paths = {*step.outputs, *(origin.detail for origin in origins)}
            for text in step.done.call.args.values():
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
