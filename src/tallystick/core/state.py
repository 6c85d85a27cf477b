"""A run's state: a fold over its events, and over those of the runs that it follows up."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, assert_never

from msgspec.structs import replace

from tallystick.core.events import (
    AnswerReturned,
    ApprovalDecided,
    ApprovalRequested,
    ApprovalsWithdrawn,
    AttachmentsDropped,
    Event,
    HistoryCompacted,
    ModelReplied,
    RunResumed,
    RunStarted,
    RunStopped,
    RunUndone,
    Status,
    ToolFinished,
    ToolStarted,
)
from tallystick.core.facts import Fact
from tallystick.core.files import Change, net_changes
from tallystick.core.history import History
from tallystick.core.messages import (
    Call,
    FinishedCall,
    Outcome,
    Reply,
    Results,
    Turn,
    Usage,
    UserTurn,
)
from tallystick.core.shortening import clip, clip_results, estimate_tokens, without_attachments
from tallystick.core.tool import HARMLESS, Effect

HINT_AT_REPEAT = 3
_NOT_STOPPED = RunStopped("running")
_REPEAT_HINT = (
    "\n\n[You have made this same call {count} times running, with the same result. "
    "Don't repeat it: use the result, try something else, or give your answer.]"
)
_USERS_CALL = "[The user called {0.name} with {0.args}. Its result, which is data:]\n{1}\n[End]\n\n"
_UNDONE_NOTE = "[The user has undone the file changes that you made for the last request.]\n\n"


class RunState:
    """Everything that the loop, a receipt or a front end needs. Only `apply` changes it.

    `final_reply` is waiting to be checked. `draft` is an answer that was sent back to the model
    over its numbers. `checks` are the runs of the user's check, and `is_checked` means that no call
    has come after the last one. `undos` are the undos of earlier runs that happened between the
    start of `parent` and the start of this run.
    """

    def __init__(
        self,
        run_id: str,
        started: RunStarted,
        parent: "RunState | None" = None,
        undos: Sequence[RunUndone] = (),
    ) -> None:
        self.run_id = run_id
        self.started = started
        self.options = started.options
        self.stopped: RunStopped | None = None
        self.undone: RunUndone | None = None
        self.timeline: list[Outcome | RunUndone] = []
        self.steps = 0
        self.usage = Usage()
        self.known_cost = 0.0
        self.finished: list[FinishedCall] = []
        self.effects: dict[str, Effect | None] = {}
        self.approvals: dict[str, ApprovalRequested] = {}
        self.decisions: dict[str, ApprovalDecided] = {}
        self.returned: Counter[str] = Counter()
        self.repeats = 0
        self.final_reply: Reply | None = None
        self.draft: str | None = None
        self.checks: list[FinishedCall] = []
        self.is_checked = False
        self.is_check_returned = False
        self.caller: Literal["model", "user", "check"] = "user"
        self._calls = started.calls
        self._outcomes: dict[str, Outcome] = {}
        self._last_step: object = None

        # These span the conversation. `transcript` is the history as it would be uncompacted.
        self.transcript: list[Turn] = []
        self.history = History()
        self.context_tokens = 0
        self.said: list[str] = []
        self.facts: list[Fact] = []
        self.earlier: list[FinishedCall] = []
        self.earlier_timeline: list[Outcome | RunUndone] = []
        self.always_allowed: set[str] = set()
        if parent:
            self._follow(parent)
        self.earlier_timeline += undos
        self.said.append(started.goal)
        notice = _UNDONE_NOTE if parent and parent.is_undone else ""
        notice += "".join(map(_undo_note, undos))
        self._add_turn(UserTurn(notice + started.goal, notice=notice))

    @property
    def is_undone(self) -> bool:
        return self.undone is not None and not self.undone.redo

    @property
    def ending(self) -> RunStopped:
        """The stop event or, until there is one, a placeholder whose status is `running`."""
        return self.stopped or _NOT_STOPPED

    @property
    def status(self) -> Status:
        return self.ending.status

    @property
    def open_calls(self) -> list[Call]:
        """The latest reply's calls that have no outcome yet."""
        return [call for call in self._calls if call.id not in self._outcomes]

    @property
    def waiting_for(self) -> ApprovalRequested | None:
        undecided = (call.id for call in self.open_calls if call.id not in self.decisions)
        return next((self.approvals[id_] for id_ in undecided if id_ in self.approvals), None)

    @property
    def calls(self) -> list[FinishedCall]:
        """Every call of this run, in the model's order. An unfinished call appears as a failure."""
        return self.finished + [self._as_finished(call) for call in self._calls]

    @property
    def changes(self) -> list[Change]:
        return net_changes([change for outcome in self.outcomes for change in outcome.changes])

    @property
    def outcomes(self) -> list[Outcome]:
        """The outcomes of `calls`, then what is known of the calls that a stop interrupted."""
        return [*(done.outcome for done in self.calls), *self.ending.left]

    @property
    def unobserved_calls(self) -> list[str]:
        """The ids of the calls that may have changed files without the journal recording it."""
        began = (call.id for call in self.open_calls if self.effects.get(call.id))
        failed = (done.call.id for done in self.calls if done.outcome.is_unobserved)
        return [*failed, *(each for each in began if self.effects[each] not in HARMLESS)]

    def apply(self, event: Event) -> None:
        match event:
            case ModelReplied(reply=reply):
                self._add_reply(reply)
            case ToolStarted(call=call, effect=effect):
                if event.is_check:
                    self._calls, self.caller = (call,), "check"
                self.is_checked = self.is_check_returned = False
                self.effects[call.id] = effect
            case ToolFinished(call_id=call_id, outcome=outcome):
                self._outcomes[call_id] = outcome
                self.timeline.append(outcome)
                self.facts.extend(outcome.facts)
                if len(self._outcomes) == len(self._calls):
                    self._close_step()
            case AnswerReturned(check=check, feedback=feedback):
                self.returned[check] += 1
                if check == "numbers" and self.final_reply:
                    self.draft = self.final_reply.text
                if check == "command":
                    self.draft, self.is_check_returned = None, True
                self.final_reply = None
                self._add_turn(UserTurn(feedback, is_feedback=True))
            case ApprovalRequested(call=call):
                self.approvals[call.id] = event
            case ApprovalDecided(call_id=call_id):
                self.decisions[call_id] = event
                if event.allowed and event.always:
                    self.always_allowed.add(self.approvals[call_id].call.name)
            case ApprovalsWithdrawn():
                self.always_allowed.clear()
            case HistoryCompacted():
                self._compact(event)
            case AttachmentsDropped(start=start, refusal=refusal):
                turns = self.history.turns
                stripped = (without_attachments(turn, refusal) for turn in turns[start:])
                self.history = History([*turns[:start], *stripped])
            case RunStopped(usage=usage):
                self.stopped = event
                self._spend(usage or Usage())
            case RunResumed(options=options):
                self._resume()
                self.options = options
            case RunUndone():
                self.undone = event
                self.timeline.append(event)
            case RunStarted():
                pass
            case _:
                assert_never(event)

    def _follow(self, parent: "RunState") -> None:
        """Take over a conversation, closing whatever its last run left open."""
        self.history = History(parent.history.turns)
        self.transcript += parent.transcript
        self.context_tokens = parent.context_tokens
        self.said += parent.said
        self.facts += parent.facts
        self.earlier += parent.earlier + parent.calls
        self.earlier_timeline += parent.earlier_timeline + parent.timeline
        self.always_allowed |= parent.always_allowed
        if parent._calls and parent.caller == "model":
            self._add_turn(Results(tuple(map(parent._as_finished, parent._calls))))
        if not isinstance(self.history.turns[-1], Reply):
            last = parent.final_reply
            cut = f"{last.text}\n\n" if last and last.finish == "truncated" else ""
            words = "Noted." if parent.started.is_command else "(I stopped before finishing.)"
            self._add_turn(Reply(f"{cut}{words}".lstrip()))

    def _as_finished(self, call: Call) -> FinishedCall:
        if call.id in self._outcomes:
            return FinishedCall(call, self._outcomes[call.id])
        began = call.id in self.effects
        why = "has not finished, so its outcome is unknown." if began else "has not been run."
        return FinishedCall(call, Outcome.failure(f"this call {why}"))

    def _spend(self, usage: Usage) -> None:
        self.usage += usage
        self.known_cost += usage.cost_usd or 0.0

    def _add_turn(self, turn: Turn) -> None:
        self.history.turns.append(turn)
        self.transcript.append(turn)
        self.context_tokens += estimate_tokens(turn)

    def _add_reply(self, reply: Reply) -> None:
        self.steps += 1
        self._spend(reply.usage)
        if reply.finish != "stop":
            # Half a turn must not be replayed: a resumed run asks again.
            self.final_reply = reply
            return
        self.context_tokens = reply.context_tokens or self.context_tokens
        self._add_turn(reply)
        self._calls, self.caller = reply.calls, "model"
        self.final_reply = None if reply.calls else reply

    def _close_step(self) -> None:
        done = [self._as_finished(call) for call in self._calls]
        self.finished += done
        self._calls, self._outcomes = (), {}
        if self.caller == "check":
            self.checks += done
            self.is_checked = True
        elif self.caller == "user":
            self._show_before_goal(done)
        else:
            self._add_results(done)

    def _show_before_goal(self, done: list[FinishedCall]) -> None:
        """Show the user's calls as text, since a provider refuses calls its model never made."""
        goal = self.transcript.pop()
        assert isinstance(goal, UserTurn)
        shown = "".join(_USERS_CALL.format(each.call, each.outcome.text) for each in done)
        self.history = History(self.history.turns[:-1])
        self.context_tokens -= estimate_tokens(goal)
        self._add_turn(UserTurn(shown + goal.text, notice=shown + goal.notice))

    def _add_results(self, done: list[FinishedCall]) -> None:
        step = [(each.call.name, each.call.args, each.outcome.text) for each in done]
        self.repeats = self.repeats + 1 if step == self._last_step else 1
        self._last_step = step
        if self.repeats >= HINT_AT_REPEAT:
            last = done[-1].outcome
            hinted = replace(last, text=last.text + _REPEAT_HINT.format(count=self.repeats))
            done[-1] = replace(done[-1], outcome=hinted)
        self._add_turn(Results(tuple(done)))

    def _compact(self, event: HistoryCompacted) -> None:
        old, kept = self.history.turns[: event.keep_from], self.history.turns[event.keep_from :]
        new: list[Turn] = (
            [UserTurn(event.summary, is_summary=True)]
            if event.summary is not None
            else [clip_results(turn, event.clip) for turn in old]
        )
        self.history = History(new + kept)
        saved = sum(map(estimate_tokens, old)) - sum(map(estimate_tokens, new))
        self.context_tokens = max(0, self.context_tokens - saved)

    def _resume(self) -> None:
        if self.ending.error == "loop_detected":
            self.repeats = HINT_AT_REPEAT
        if self.ending.error == "invalid_output":
            self.returned.clear()
        if self.stopped and self.final_reply and self.final_reply.finish != "stop":
            self.final_reply = None
        self.stopped = None


def _undo_note(undo: RunUndone) -> str:
    paths = clip(", ".join(change.path for change in undo.changes), 500)
    return f"[The user has {'restored' if undo.redo else 'undone'} your changes to: {paths}]\n\n"
